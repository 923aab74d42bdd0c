package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.topology.QueueSetting;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Queues, exchanges, bindings and policies. */
class ConsoleTopologyTest extends ConsoleCase {
    @Test
    void mistakesInANewQueueAreNamedBeforeItIsDeclared() throws Exception {
        declare("taken", null);
        open("queues");
        tab.press("New queue");
        tab.fill("name", " \n");
        tab.hasCount("dialog input:invalid", 1);
        tab.fill("name", "taken\n");
        tab.shows("dialog .problem", "exists");

        tab.fill("name", "orders");
        tab.press("Other settings");
        Map<String, String> mistakes = Map.of(
                "message-ttl=5", "The nearest setting is 'x-message-ttl'",
                "x-mesage-ttl=5", "'x-mesage-ttl' has no effect",
                "x-dead-letter-exchange=nowhere", "There is no exchange 'nowhere'",
                "dead-letter-exchange=dlx, max-length=5", "looks like several settings");
        mistakes.forEach((typed, complaint) -> {
            tab.fill("settings", typed);
            tab.press("Declare");
            tab.shows("dialog .problem", complaint);
        });
        tab.fill("settings", "");
        tab.press("Size and age");
        tab.fill("message-ttl", "60000");
        savePicture("new queue");
        confirm("Declare");

        assertThat(api.json("queues/" + vhost + "/orders")
                        .path("arguments")
                        .path("x-message-ttl")
                        .asInt())
                .isEqualTo(60_000);
    }

    @Test
    void theFormDoubtsNoArgumentThatHasAnEffect() {
        List<String> withoutEffect = List.of(
                "x-stream-filter-size-bytes",
                "x-queue-mode",
                "x-queue-version",
                "x-max-in-memory-length",
                "x-max-in-memory-bytes");
        List<String> keys = Stream.of(QueueSetting.values())
                .map(QueueSetting::key)
                .filter(key -> !withoutEffect.contains(key) && !key.startsWith("x-jms-"))
                .toList();

        JsonNode doubt = tab.evaluate("""
                import('/console/topology/settings.js')
                  .then(settings => settings.doubtSettings('/', 'queue', Object.fromEntries(given[0].map(key => [key, '']))))
                  .then(() => 'none', error => error.message)""", keys);

        assertThat(doubt.asText()).isEqualTo("none");
    }

    @Test
    void purgeAndDeleteCountAllThatWillGo() throws Exception {
        declare("orders", Map.of("x-delayed-retry-type", "all", "x-delayed-retry-min", 3_600_000));
        channel.queueBind("orders", "amq.topic", "#");
        send("orders", null, "1", "2", "3", "4", "5");
        for (int each = 0; each < 2; each++) {
            channel.basicReject(channel.basicGet("orders", false).getEnvelope().getDeliveryTag(), true);
        }
        channel.basicQos(1);
        channel.basicConsume("orders", false, (tag, delivery) -> {}, tag -> {});
        open("queues", "orders");

        pressAndConfirm("Purge", "4 messages", "2 ready and 2 delayed", "The 1 that are leased stay");
        pressAndConfirm("Delete", "1 message and 1 binding", "1 consumer will");

        tab.shows("main", "No queues");
    }

    @Test
    void aQueueSaysWhyItIsNotDraining() throws Exception {
        declare("orders", null);
        send("orders", null, "1", "2");
        open("queues", "orders");
        tab.shows(".diagnosis", "No consumer");

        channel.basicQos(1);
        channel.basicConsume("orders", false, (tag, delivery) -> {}, tag -> {});
        tab.shows(".diagnosis", "prefetch");
        tab.shows("main table", "guest");
        savePicture("one queue");

        pressAndConfirm("Pause");
        tab.shows(".diagnosis", "paused");
        pressAndConfirm("Resume");
        soon(() -> assertThat(tab.text(".diagnosis")).doesNotContain("paused"));
    }

    @Test
    void editingAPolicyKeepsItsOtherKeys() throws Exception {
        declare("orders", null);
        declare("mail", null);
        api.must(
                "PUT",
                "policies/" + vhost + "/p",
                "{'pattern': '^orders', 'definition': {'max-length': 5, 'dead-letter-exchange': '', 'queue-mode': 'lazy'}}");
        open("policies");
        tab.press("Edit");
        tab.shows(".preview", "1 name", "orders");
        assertThat(tab.valueOf("max-length")).isEqualTo("5");

        tab.fill("pattern", "^(orders|mail)");
        tab.shows(".preview", "2 names", "mail");
        tab.fill("max-length", "7");
        savePicture("policy");
        confirm("Save");

        assertThat(api.json("policies/" + vhost + "/p").path("definition"))
                .isEqualTo(ManagementApiClient.parse(
                        "{\"max-length\":7,\"dead-letter-exchange\":\"\",\"queue-mode\":\"lazy\"}"));
        pressAndConfirm("Delete", "max-length: 7", "orders");
        tab.shows("main", "No policies");
    }

    @Test
    void aPolicyThatCanApplyToNothingIsDoubtedOnce() throws Exception {
        declare("orders", null);
        open("policies");
        tab.press("New policy");
        tab.fill("name", "retries");
        tab.fill("pattern", "^orders");
        tab.press("Dead letters and retries");
        tab.fill("delivery-limit", "3");
        tab.press("Save");
        tab.shows("dialog .problem", "would apply to nothing", "delivery-limit");

        confirm("Save");

        tab.shows("tbody", "retries");
    }

    @Test
    void anOperatorPolicyIsListedAndCreditedForItsValues() throws Exception {
        declare("orders", null);
        api.must(
                "PUT",
                "policies/" + vhost + "/own",
                "{'pattern': '.', 'definition': {'max-length': 900, 'message-ttl': 5000}}");
        open("policies");
        tab.press("New operator policy");
        tab.fill("name", "cap");
        tab.fill("pattern", ".");
        tab.press("Size and age");
        tab.fill("max-length", "100");
        confirm("Save");
        tab.shows("tbody", "cap", "operator");

        open("queues", "orders");

        soon(() -> assertThat(tab.text(".facts"))
                .containsSubsequence("Policy own", "message-ttl: 5000", "Operator policy cap", "max-length: 100"));
    }

    @Test
    void anExchangeIsMadeBoundToAnotherAndDeleted() throws Exception {
        open("exchanges");
        tab.press("New exchange");
        tab.fill("name", "events\n");
        tab.press("events");
        tab.press("Bind");
        tab.choose("kind", "e");
        tab.fill("destination", "amq.fanout");
        tab.hasCount("datalist [value='amq.fanout']", 1);
        tab.fill("key", "order.#");
        confirm("Bind");
        tab.shows("main table", "amq.fanout", "order.#");
        assertThat(api.json("bindings/" + vhost + "/e/events/e/amq.fanout")).hasSize(1);

        pressAndConfirm("Unbind", "order.#");
        tab.shows("main", "No bindings");
        pressAndConfirm("Delete", "0 bindings");

        assertThat(api.call("GET", "exchanges/" + vhost + "/events", "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void theMapAndTheRouteTesterExplainAFanOut() throws Exception {
        try (AwsClients aws = new AwsClients(server, "guest")) {
            String url = aws.createQueue(vhost + "-eu");
            aws.subscribe(aws.createTopic(vhost), url, "FilterPolicy", "{'region': ['eu']}");
            aws.receive(url, 0);
        }
        api.must("PUT", "queues/%2F/" + vhost + "-all", "{'durable': true}");
        api.must("POST", "bindings/%2F/e/" + vhost + "/q/" + vhost + "-all", "{'routing_key': 'order.#'}");

        tab.visit(api.url() + "/#/map/%2F?filter=" + vhost);
        tab.hasCount(".map .node", 3);
        tab.shows(".edge.binding", "order.#");
        tab.shows(".edge.sns", "region");
        tab.shows(".map .pill.aws", "SQS");

        tab.visit(api.url() + "/#/route/%2F/" + vhost);
        tab.fill("headers", "region=us");
        tab.fill("key", "order.paid\n");
        tab.shows("main", "It would reach one queue", "matches 'order.#'", "does not pass the filter policy");
        assertThat(api.json("queues/%2F/" + vhost + "-all").path("messages").asInt(-1))
                .isZero();
    }

    @Test
    void theRouteTesterGivesTheTrueReason() throws Exception {
        declare("Orders", null);
        channel.exchangeDeclare("inner", "fanout", true, false, true, null);
        channel.queueBind("Orders", "inner", "");
        channel.queueBind("Orders", "amq.headers", "", Map.of("items", "2"));
        open("route", "inner");
        tab.fill("key", "\n");
        tab.shows(".sidelong > :last-child", "internal");

        tab.fill("exchange", "amq.headers");
        tab.fill("headers", "items=2");
        tab.press("Where would it go?");
        tab.filter("orders");

        tab.shows(
                ".sidelong > :last-child",
                "It would reach no queues",
                "Orders",
                "is an integer, but the binding has a string");
    }
}
