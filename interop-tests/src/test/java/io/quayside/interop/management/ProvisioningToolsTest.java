package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replays the calls by which Terraform's provider, the topology operator and NServiceBus declare things and read them back. */
class ProvisioningToolsTest {
    private final String name = QuaysideJar.uniqueName();
    private final ManagementApiClient api = AmqpServer.QUAYSIDE.management();

    @BeforeEach
    void createVhost() throws Exception {
        put("vhosts/$V", "{'description': 'first', 'tags': '', 'default_queue_type': 'classic', 'tracing': false}");
    }

    @AfterEach
    void deleteVhost() throws Exception {
        delete("vhosts/$V");
    }

    private void put(String path, String json) throws Exception {
        api.must("PUT", path.replace("$V", name), json.replace("$V", name));
    }

    private JsonNode get(String path) throws Exception {
        return api.json(path.replace("$V", name));
    }

    private void delete(String path) throws Exception {
        api.must("DELETE", path.replace("$V", name), "");
    }

    private JsonNode json(String text) throws IOException {
        return ManagementApiClient.parse(text.replace("$V", name).replace('\'', '"'));
    }

    /** Terraform plans a change for each field that does not read back as it was sent. */
    private void putAndReadBack(String path, String json) throws Exception {
        put(path, json);
        assertThat(get(path).properties()).containsAll(json(json).properties());
    }

    @Test
    void terraformUpdatesAVhostAndItsLimits() throws Exception {
        assertThat(get("vhost-limits/$V")).isEmpty();
        put("vhosts/$V", "{'description': '', 'tags': '', 'default_queue_type': 'quorum', 'tracing': false}");
        delete("vhost-limits/$V/max-connections");
        delete("vhost-limits/$V/max-queues");

        assertThat(get("vhosts/$V").properties())
                .containsAll(json("{'description': '', 'tags': [], 'default_queue_type': 'quorum', 'tracing': false}")
                        .properties());
        put("vhost-limits/$V/max-queues", "{'value': 5}");
        put("vhost-limits/$V/max-connections", "{'value': -1}");
        assertThat(get("vhost-limits/$V"))
                .isEqualTo(json("[{'vhost': '$V', 'value': {'max-queues': 5, 'max-connections': -1}}]"));
    }

    @Test
    void terraformReadsBackWhatItDeclared() throws Exception {
        put("users/$V", "{'name': '', 'tags': 'management,monitoring', 'password': 'guest'}");
        putAndReadBack("permissions/$V/$V", "{'configure': '', 'write': '^a', 'read': '.*'}");
        putAndReadBack(
                "exchanges/$V/x", "{'type': 'topic', 'durable': true, 'arguments': {'alternate-exchange': 'y'}}");
        putAndReadBack(
                "policies/$V/p",
                "{'pattern': '^q', 'apply-to': 'queues', 'priority': 0, 'definition': {'max-length': 5}}");
        putAndReadBack(
                "operator-policies/$V/o",
                "{'pattern': '.*', 'apply-to': 'queues', 'priority': 1, 'definition': {'expires': 900000}}");
        put("queues/$V/q", "{'type': '', 'durable': true}");
        String location = api.call(
                        "POST",
                        "bindings/" + name + "/e/x/q/q",
                        "{'source': 'x', 'destination': 'q', 'destination_type': 'queue', 'routing_key': 'a/#', 'arguments': {'k': 'v'}}")
                .headers()
                .firstValue("Location")
                .orElseThrow();
        String keyInPath = location.substring(location.lastIndexOf('/') + 1);

        assertThat(get("users/$V").path("tags")).isEqualTo(json("['management', 'monitoring']"));
        assertThat(get("queues/$V/q").path("arguments")).isEqualTo(json("{}"));
        assertThat(get("bindings/$V/e/x/q/q").findValuesAsText("properties_key"))
                .containsExactly(URLDecoder.decode(keyInPath, UTF_8));
        delete("bindings/$V/e/x/q/q/" + keyInPath);
        assertThat(get("bindings/$V/e/x/q/q")).isEmpty();
        delete("users/$V");
    }

    @Test
    void whatSqsSetsDoesNotMakeTerraformReplaceAQueue() throws Exception {
        String declaration = "{'durable': true, 'arguments': {'x-max-length': 5, 'x-delivery-delay': 1000}}";
        String path = "queues/%2F/" + name;
        putAndReadBack(path, declaration);
        try (AwsClients aws = new AwsClients(QuaysideJar.shared(), "guest")) {
            String url = aws.sqs.getQueueUrl(request -> request.queueName(name)).queueUrl();
            aws.set(url, "VisibilityTimeout", "7");
            aws.set(url, "MessageRetentionPeriod", "600");
        }

        putAndReadBack(path, declaration);
        assertThat(get(path).path("effective_arguments"))
                .isEqualTo(
                        json(
                                "{'x-max-length': 5, 'x-delivery-delay': 1000, 'x-visibility-timeout': 7000, 'x-retention': 600000}"));
    }

    @Test
    void aShovelReadsBackAsSentAndRuns() throws Exception {
        putAndReadBack("parameters/shovel/$V/tf", """
                {'value': {'src-uri': ['amqp://guest:secret@/$V'], 'src-protocol': 'amqp091', 'src-queue': 'from', 'ack-mode': 'on-confirm',
                 'dest-uri': ['amqp:///$V'], 'dest-protocol': 'amqp091', 'dest-queue': 'to', 'reconnect-delay': 1}}""");
        await().until(() -> get("shovels/$V").at("/0/state").asText().equals("running"));
        api.must("POST", "exchanges/" + name + "/amq.default/publish", "{'routing_key': 'from', 'payload': 'm'}");

        await().until(() -> get("shovels/$V").at("/0/forwarded").asInt() == 1);
        assertThat(get("queues/$V/to").path("messages").asInt()).isOne();
        assertThat(get("shovels/$V").at("/0/src_uri").asText()).isEqualTo("amqp:///" + name);
        delete("shovels/vhost/$V/tf/restart");
        await().until(() -> get("shovels/$V").at("/0/state").asText().equals("running"));
    }

    @Test
    void onlyAnAdministratorSeesAShovelsPassword() throws Exception {
        put(
                "parameters/shovel/$V/s",
                "{'value': {'src-uri': ['amqp://u:secret@/$V'], 'src-queue': 'a', 'dest-uri': 'amqp://u:secret@/$V', 'dest-queue': 'b'}}");
        put("users/$V", "{'tags': 'policymaker,monitoring', 'password': 'guest'}");
        put("permissions/$V/$V", "{'configure': '', 'write': '', 'read': ''}");
        ManagementApiClient other = new ManagementApiClient(api.at(), name, "guest");

        for (String path : List.of("parameters", "parameters/shovel/$V/s", "shovels/$V", "shovels/vhost/$V/s")) {
            assertThat(other.must("GET", path.replace("$V", name), ""))
                    .contains("amqp:///" + name)
                    .doesNotContain("secret");
        }

        delete("permissions/$V/$V");
        assertThat(other.must("GET", "shovels/vhost/" + name + "/s", ""))
                .as("monitoring needs no permission in the vhost")
                .contains("amqp:///" + name)
                .doesNotContain("secret");
        delete("users/$V");
    }

    @Test
    void aBridgeThatWasEditedIsNoLongerAShovel() throws Exception {
        put(
                "parameters/shovel/$V/s",
                "{'value': {'src-uri': 'amqp:///$V', 'src-queue': 'a', 'dest-uri': 'amqp:///$V', 'dest-queue': 'b'}}");
        JsonNode bridge = get("definitions/$V").at("/bridges/0");
        put("bridges/$V/s", bridge.toString());
        assertThat(get("parameters/shovel/$V")).hasSize(1);

        ((ObjectNode) bridge.path("to")).put("queue", "c");
        put("bridges/$V/s", bridge.toString());

        assertThat(get("parameters/shovel/$V")).isEmpty();
    }

    @Test
    void theRoutesOfShovelsNeitherDeleteNorResumeAnotherBridge() throws Exception {
        put("bridges/$V/b", "{'from': {'vhost': '$V', 'queue': 'a'}, 'to': {'vhost': '$V', 'queue': 'b'}}");
        api.must("POST", "bridges/" + name + "/b/pause", "");

        for (String path : List.of("shovels/vhost/$V/b/restart", "shovels/vhost/$V/b", "parameters/shovel/$V/b")) {
            assertThat(api.call("DELETE", path.replace("$V", name), "").statusCode())
                    .as(path)
                    .isEqualTo(404);
        }
        assertThat(get("bridges/$V/b").path("state").asText()).isEqualTo("paused");
    }

    @Test
    void definitionsAreImportedFromAFormUnlessAnotherSitePostsIt() throws Exception {
        String path = "definitions/" + name;
        String file = "{'queues': [{'name': 'uploaded', 'durable': true}]}";

        assertThat(api.upload(path, file, "Origin", "http://other.example").statusCode())
                .isEqualTo(403);
        assertThat(api.upload(path, file, "Sec-Fetch-Site", "cross-site").statusCode())
                .isEqualTo(403);
        assertThat(get("queues/$V")).isEmpty();

        assertThat(api.upload(path, file).statusCode()).isEqualTo(204);
        assertThat(get("queues/$V").findValuesAsText("name")).containsExactly("uploaded");
    }

    @Test
    void theTopologyOperatorReconcilesTwiceAndDeletes() throws Exception {
        byte[] salt = {1, 2, 3, 4};
        MessageDigest digest = MessageDigest.getInstance("SHA-512");
        digest.update(salt);
        String hash = Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(68)
                        .put(salt)
                        .put(digest.digest("secret".getBytes(UTF_8)))
                        .array());
        for (int round = 0; round < 2; round++) {
            put(
                    "users/$V",
                    "{'name': '$V', 'tags': 'management', 'password_hash': '" + hash
                            + "', 'hashing_algorithm': 'rabbit_password_hashing_sha512'}");
            assertThat(get("user-limits/$V")).isEmpty();
            put(
                    "queues/$V/q",
                    "{'type': 'quorum', 'durable': true, 'arguments': {'x-queue-type': 'quorum', 'x-delivery-limit': 3}}");
            put("exchanges/$V/x", "{'type': 'direct', 'durable': false}");
            api.must(
                    "POST",
                    "bindings/" + name + "/e/x/q/q",
                    "{'source': 'x', 'vhost': '" + name
                            + "', 'destination': 'q', 'destination_type': 'queue', 'routing_key': '', 'arguments': null}");
            put("topic-permissions/$V/$V", "{'exchange': 'amq.topic', 'write': '.*', 'read': ''}");
        }

        assertThat(new ManagementApiClient(api.at(), name, "secret")
                        .json("whoami")
                        .path("name")
                        .asText())
                .isEqualTo(name);
        StrictDecoder.decode(
                get("queues/$V/q"),
                "u64:messages,consumers",
                "text:leader,members.0,online.0",
                "list:consumer_details");
        delete("bindings/$V/e/x/q/q/~");
        delete("topic-permissions/$V/$V/amq.topic");
        delete("queues/$V/q?if-empty=true&if-unused=true");
        delete("users/$V");
        assertThat(api.call("PUT", "parameters/federation-upstream/" + name + "/f", "{'value': {'uri': ['amqp://']}}")
                        .body())
                .contains("'federation-upstream' are not supported");
    }

    @Test
    void aHashFromTheApiLetsAUserLogIn() throws Exception {
        put(
                "users/$V",
                "{'tags': 'management', 'password_hash': '"
                        + get("auth/hash_password/s3cret").path("ok").asText() + "'}");

        assertThat(new ManagementApiClient(api.at(), name, "s3cret")
                        .call("GET", "whoami", "")
                        .statusCode())
                .isEqualTo(200);
        delete("users/$V");
    }

    @Test
    void nServiceBusSeesNoLimitOrLiftsTheOneThatItSees() throws Exception {
        put("queues/$V/plain", "{'durable': true, 'arguments': {'x-queue-type': 'quorum'}}");
        put("queues/$V/q", "{'durable': true, 'arguments': {'x-queue-type': 'quorum', 'x-dead-letter-exchange': 'x'}}");
        assertThat(get("queues/$V/plain").has("delivery_limit")).isFalse();
        assertThat(get("queues/$V/q").properties())
                .containsAll(json("{'delivery_limit': 20, 'policy': null, 'effective_policy_definition': {}}")
                        .properties());

        put(
                "policies/$V/nsb.q.delivery-limit",
                "{'pattern': '^q$', 'apply-to': 'quorum_queues', 'priority': 100, 'definition': {'delivery-limit': 100000}}");

        assertThat(get("queues/$V/q").path("delivery_limit").asInt()).isEqualTo(100_000);
    }
}
