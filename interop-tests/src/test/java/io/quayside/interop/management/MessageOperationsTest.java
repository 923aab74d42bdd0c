package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.SharedServerCase;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The management API's own calls for an operator, on messages that real clients have sent and hold. */
class MessageOperationsTest extends SharedServerCase {
    private String queue;

    @BeforeEach
    void declare() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        queue = "queues/%2F/" + name;
    }

    private void send(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", name, headers(Map.of("n", i % 100)).build(), ("body " + i).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(30_000);
    }

    private JsonNode post(String path, String body) throws Exception {
        return ManagementApiClient.parse(management.must("POST", path, body));
    }

    @Test
    void aSearchGoesOnFromItsBookmarkWithNothingSkippedOrRepeated() throws Exception {
        send(2500);
        List<String> found = new ArrayList<>();

        for (String from = ""; from != null; ) {
            JsonNode page = management.json(queue + "/messages?header=n%3D7&text=BODY&count=4&from=" + from);
            found.addAll(page.findValuesAsText("payload"));
            from = page.path("next").textValue();
        }

        assertThat(found)
                .isEqualTo(IntStream.range(0, 25)
                        .mapToObj(i -> "body " + (100 * i + 7))
                        .toList());
    }

    @Test
    void aLeasedMessageNamesItsConnectionAndTheDiagnosisNamesThePrefetch() throws Exception {
        send(3);
        channel.basicQos(1);
        channel.basicConsume(name, false, "stuck", (tag, delivery) -> {}, tag -> {});

        JsonNode leased = management.json(queue + "/messages?state=leased").at("/items/0");
        JsonNode diagnosis = management.json(queue + "/diagnosis").get(0);

        assertThat(leased.at("/hold/consumer_tag").asText()).isEqualTo("stuck");
        assertThat(diagnosis.path("text").asText()).startsWith("One consumer has a full prefetch of 1.");
        assertThat(diagnosis.path("connection").asText())
                .isNotEmpty()
                .isEqualTo(leased.at("/hold/connection").asText());
        assertThat(post(
                                queue + "/messages/delete",
                                "{'handles':['" + leased.path("handle").asText() + "']}")
                        .at("/left/0/reason")
                        .asText())
                .isEqualTo("a consumer holds it");
    }

    @Test
    void aBodyIsAnAttachmentAndItsDeletionIsAudited() throws Exception {
        send(1);
        String handle =
                management.json(queue + "/messages").at("/items/0/handle").asText();

        HttpResponse<String> body = management.call("GET", queue + "/messages/" + handle + "/body", "");
        post(queue + "/messages/delete", "{'handles':['" + handle + "']}");

        assertThat(body.body()).isEqualTo("body 0");
        assertThat(body.headers().firstValue("Content-Disposition").orElseThrow())
                .startsWith("attachment");
        assertThat(management.call("GET", queue + "/messages/" + handle, "").statusCode())
                .isEqualTo(404);
        await().untilAsserted(() ->
                assertThat(management.json("audit?name=" + name).toString()).contains("messages.deleted"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "messages?state=gone",
                "messages?from=x",
                "messages?state=delayed&from=1",
                "messages/1.2",
                "messages?selector=a%3D"
            })
    void aMalformedQueryIsRefused(String query) throws Exception {
        assertThat(management.call("GET", queue + "/" + query, "").statusCode()).isEqualTo(400);
    }

    @Test
    void aPublishReportsWhatEachQueueDid() throws Exception {
        channel.exchangeDeclare(name, "fanout");
        channel.queueDeclare(
                name + "-full", true, false, false, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        channel.queueDeclare(name + "-unique", true, false, false, Map.of("x-message-deduplication", true));
        for (String suffix : List.of("", "-full", "-unique")) {
            channel.queueBind(name + suffix, name, "");
        }
        String publish = "exchanges/%2F/" + name + "/publish?report=true";
        String message =
                "{'routing_key':'','payload':'m','payload_encoding':'string','properties':{'headers':{'x-deduplication-header':'1'}}}";
        post(publish, message);

        JsonNode report = post(publish, message);

        assertThat(Stream.of("taken", "full", "duplicate")
                        .map(outcome -> report.path(outcome).toString().replace(name, "q")))
                .containsExactly("[\"q\"]", "[\"q-full\"]", "[\"q-unique\"]");
    }

    @Test
    void aPreconditionTellsAnEditFromACreation() throws Exception {
        assertThat(management
                        .call("PUT", queue, "{'durable':true}", "If-None-Match", "*")
                        .statusCode())
                .isEqualTo(412);
        assertThat(management
                        .call("PUT", "users/" + name, "{'password':'p','tags':''}", "If-Match", "*")
                        .statusCode())
                .isEqualTo(412);
        assertThat(management.call("GET", "users/" + name, "").statusCode()).isEqualTo(404);
    }

    @Test
    void aPreviewSaysWhyAPolicyWouldNotApplyAndChangesNothing() throws Exception {
        management.must(
                "PUT",
                "policies/%2F/" + name,
                "{'pattern':'^" + name + "$','priority':5,'definition':{'max-length':1}}");

        JsonNode preview = post(
                "policies/%2F/new-" + name + "/preview", "{'pattern':'^" + name + "','definition':{'max-length':2}}");

        assertThat(preview.path("applies").asInt()).isZero();
        assertThat(preview.at("/items/0/objection").asText()).contains(name);
        assertThat(management.call("GET", "policies/%2F/new-" + name, "").statusCode())
                .isEqualTo(404);
    }
}
