package io.quayside.interop.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.sun.tools.attach.VirtualMachine;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RealRabbitMq;
import io.quayside.interop.fixtures.SharedServerCase;
import jakarta.jms.JMSContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator sees of all three protocols at once. */
class MonitoringTest extends SharedServerCase {
    private static final String PARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    private double metric(String series) throws Exception {
        return management
                .anonymous("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }

    private double ofQueue(String metric) throws Exception {
        return metric("quayside_queue_" + metric + "{queue=\"" + name + "\",vhost=\"/\"}");
    }

    @Test
    void memoryIsShownByBudgetAndByVhost() throws Exception {
        aws.createQueue(name);

        assertThat(metric("quayside_memory_used_bytes{budget=\"topology\"}"))
                .isPositive()
                .isLessThan(metric("quayside_memory_limit_bytes{budget=\"topology\"}"));
        assertThat(metric("quayside_memory_vhost_bytes{vhost=\"/\"}")).isPositive();
        JsonNode report = management.json("memory");
        long reserved = report.findValues("reserved_bytes").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
        assertThat(reserved + report.path("common_bytes").asLong())
                .isEqualTo(report.path("heap_bytes").asLong() / 4 * 3);
        assertThat(new CliRunner(management.at()).run("", "memory").output())
                .containsPattern("topology +\\d+\\.\\d")
                .contains("VHOST");
    }

    @Test
    void theHistoryIsServedAsSamplesWithTheNewestFirst() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        String query = "?lengths_age=60&lengths_incr=1&msg_rates_age=60&msg_rates_incr=1";
        publish("", name, headers(Map.of()), "a");
        publish("", name, headers(Map.of()), "b");
        await().untilAsserted(() -> assertThat(newestSample("queues/%2F/" + name + query, "/messages_ready"))
                .isEqualTo(2));

        channel.queuePurge(name);

        await().untilAsserted(() -> assertThat(newestSample("queues/%2F/" + name + query, "/messages"))
                .isZero());
        JsonNode queue = management.json("queues/%2F/" + name + query);
        assertThat(queue.at("/messages_details/samples").findValuesAsText("sample"))
                .contains("2");
        assertThat(queue.at("/message_stats/publish_details/samples").findValuesAsText("sample"))
                .startsWith("2");
        assertThat(newestSample("exchanges/%2F/amq.default" + query, "/message_stats/publish_in"))
                .isGreaterThanOrEqualTo(2);
        assertThat(newestSample("overview" + query, "/message_stats/publish")).isGreaterThanOrEqualTo(2);
        assertThat(management
                        .call("GET", "overview?lengths_age=86400&lengths_incr=1", "")
                        .statusCode())
                .isEqualTo(400);
    }

    private long newestSample(String path, String field) throws Exception {
        return management.json(path).at(field + "_details/samples/0/sample").asLong(-1);
    }

    @Test
    void metricsFollowAQueue() throws Exception {
        String url = aws.createQueue(name);
        aws.send(url, "deleted");
        aws.delete(url, aws.receive(url, 0).get(0));
        aws.send(url, "leased");
        aws.receive(url, 0);
        aws.send(url, "ready");
        aws.send(url, "ready");
        sqs.sendMessage(request -> request.queueUrl(url).messageBody("delayed").delaySeconds(600));

        assertThat(List.of(
                        ofQueue("ready"),
                        ofQueue("leased"),
                        ofQueue("delayed"),
                        ofQueue("in_total"),
                        ofQueue("out_total")))
                .containsExactly(2.0, 1.0, 1.0, 5.0, 1.0);
        await().until(() -> ofQueue("oldest_seconds") > 0);
        aws.send(url, "synced");
        assertThat(metric("quayside_journal_sync_seconds_count")).isPositive();
        assertThat(metric("quayside_connections{protocol=\"amqp_0_9_1\"}")).isPositive();
        assertThat(metric("quayside_connections{protocol=\"sqs\"}")).isPositive();
        assertThat(List.of(
                        management.anonymous("/health/live").statusCode(),
                        management.anonymous("/health/ready").statusCode()))
                .containsOnly(200);
    }

    @Test
    void aNameStaysInsideItsLabel() throws Exception {
        management.must("PUT", "queues/%2F/" + name + "%22%7D%5C", "{}");

        assertThat(metric("quayside_queue_ready{queue=\"" + name + "\\\"}\\\\\",vhost=\"/\"}"))
                .isZero();
    }

    @Test
    @SuppressWarnings("BanJNDI") // The server is the test's own.
    void jmxShowsTheSame() throws Exception {
        try (Server own = QuaysideJar.start(List.of("-Djava.rmi.server.hostname=127.0.0.1"), "--in-memory");
                AwsClients client = new AwsClients(own.endpoints(), "guest")) {
            client.send(client.createQueue("q"), "ready");
            VirtualMachine jvm =
                    VirtualMachine.attach(Long.toString(own.process().pid()));
            try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()))) {
                ObjectName ready = new ObjectName("quayside:name=quaysideQueueReady.queue.q.vhost.%2F,type=gauges");
                await().atMost(Duration.ofMinutes(1))
                        .ignoreExceptions()
                        .until(() -> jmx.getMBeanServerConnection()
                                .getAttribute(ready, "Value")
                                .equals(1.0));
            } finally {
                jvm.detach();
            }
        }
    }

    @Test
    void theFirehoseCoversEveryProtocol() throws Exception {
        try (Server own = QuaysideJar.start(List.of(), "--in-memory");
                AwsClients client = new AwsClients(own.endpoints(), "guest");
                JMSContext jms = own.endpoints().jms().createContext()) {
            ManagementApiClient api = new ManagementApiClient(own.endpoints(), "guest", "guest");
            api.must("PUT", "queues/%2F/copies", "{}");
            api.must("POST", "bindings/%2F/e/amq.rabbitmq.trace/q/copies", "{'routing_key': '#'}");
            String url = client.createQueue("q");
            client.send(url, "untraced");
            client.delete(url, client.receive(url, 0).get(0));
            api.must("PUT", "vhosts/%2F", "{'tracing': true}");

            jms.createProducer().send(jms.createQueue("q"), "one");
            client.delete(url, client.receive(url, 0).get(0));
            client.send(url, "two");
            jms.createConsumer(jms.createQueue("q")).receive();

            assertThat(api.json("queues/%2F/copies/messages").path("items"))
                    .extracting(copy -> String.join(
                            " ",
                            copy.path("routing_key").asText(),
                            copy.at("/properties/headers/protocol").asText(),
                            copy.path("payload").asText()))
                    .containsExactly(
                            "publish. AMQP 1.0 one",
                            "deliver.q SQS/SNS one",
                            "publish. SQS/SNS two",
                            "deliver.q AMQP 1.0 two");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void traceContextOutlastsTheTenAttributesAndTheEnvelope(String raw) throws Exception {
        String url = aws.createQueue(name);
        aws.subscribe(aws.createTopic(name), url, "RawMessageDelivery", raw);
        Map<String, Object> headers = new HashMap<>(Map.of("traceparent", PARENT, "tracestate", "a=b"));
        IntStream.range(0, 12).forEach(each -> headers.put("a" + each, each));
        publish(name, "k", headers(headers), "body");

        JsonNode shown = management
                .json("queues/%2F/" + name + "/messages?protocols=true")
                .at("/items/0");
        assertThat(Stream.of("/properties/headers", "/jms/fields")
                        .map(view -> shown.at(view + "/traceparent").asText()))
                .containsOnly(PARENT);
        var attributes = aws.receive(url, 0).get(0).messageAttributes();
        assertThat(attributes.get("traceparent").stringValue()).isEqualTo(PARENT);
        assertThat(attributes.get("tracestate").stringValue()).isEqualTo("a=b");
    }

    @Test
    void anExportCarriesTheSettingsOfSqsAndSnsToAnotherServer() throws Exception {
        try (Server first = QuaysideJar.start(List.of(), "--in-memory");
                Server second = QuaysideJar.start(List.of(), "--in-memory");
                AwsClients before = new AwsClients(first.endpoints(), "guest");
                AwsClients after = new AwsClients(second.endpoints(), "guest")) {
            String dead = before.arnOf(before.createQueue("dead.fifo", "FifoQueue", "true"));
            String url = before.createQueue(
                    "q.fifo",
                    "FifoQueue",
                    "true",
                    "ContentBasedDeduplication",
                    "true",
                    "VisibilityTimeout",
                    "7",
                    "RedrivePolicy",
                    "{'deadLetterTargetArn': '" + dead + "', 'maxReceiveCount': 2}");
            before.sqs.tagQueue(request -> request.queueUrl(url).tags(Map.of("team", "a")));
            before.sqs.addPermission(request -> request.queueUrl(url)
                    .label("l")
                    .awsAccountIds("111111111111")
                    .actions("SendMessage"));
            String topic = before.createTopic("t", "DisplayName", "T");
            String subscription = before.subscribe(
                    topic, before.createQueue("plain"), "FilterPolicy", "{'k': ['v']}", "RawMessageDelivery", "true");
            ManagementApiClient from = new ManagementApiClient(first.endpoints(), "guest", "guest");
            ManagementApiClient to = new ManagementApiClient(second.endpoints(), "guest", "guest");

            to.load(from.must("GET", "definitions", ""));

            assertThat(to.json("definitions")).isEqualTo(from.json("definitions"));
            Map<String, String> expected = new HashMap<>(before.attributes(url));
            expected.keySet().removeIf(attribute -> attribute.endsWith("Timestamp"));
            assertThat(after.attributes(after.urlOf("q.fifo"))).containsAllEntriesOf(expected);
            assertThat(after.sqs
                            .listQueueTags(request -> request.queueUrl(after.urlOf("q.fifo")))
                            .tags())
                    .containsEntry("team", "a");
            assertThat(after.sns
                            .getTopicAttributes(request -> request.topicArn(topic))
                            .attributes())
                    .containsEntry("DisplayName", "T");
            assertThat(after.sns
                            .getSubscriptionAttributes(request -> request.subscriptionArn(subscription))
                            .attributes())
                    .isEqualTo(before.sns
                            .getSubscriptionAttributes(request -> request.subscriptionArn(subscription))
                            .attributes());
        }
    }

    @Test
    void aMessageWithTheDeepestHeadersIsTraced() throws Exception {
        Map<String, Object> deep = Map.of("leaf", 1);
        for (int level = 1; level < 24; level++) {
            deep = Map.of("in", deep);
        }
        try (Server own = QuaysideJar.start(List.of(), "--in-memory");
                Connection connection = own.endpoints().rabbit().newConnection()) {
            Channel on = connection.createChannel();
            on.queueDeclare("copies", false, false, false, null);
            on.queueBind("copies", "amq.rabbitmq.trace", "#");
            ManagementApiClient api = new ManagementApiClient(own.endpoints(), "guest", "guest");
            api.must("PUT", "vhosts/%2F", "{'tracing': true}");
            on.confirmSelect();
            on.basicPublish("amq.direct", "k", headers(deep).build(), new byte[0]);
            on.waitForConfirmsOrDie();
            assertThat(api.must("GET", "queues/%2F/copies/messages?doors=true", ""))
                    .contains("nested too deep to trace");
        }
    }

    @Test
    void rabbitMqLoadsAnExportWithOurPolicyKeysAndServerNamedQueues() throws Exception {
        management.must("PUT", "vhosts/" + name, "{}");
        management.must(
                "PUT",
                "policies/" + name + "/mixed",
                "{'pattern': 'a', 'definition': {'aws-name': 'b', 'max-length': 5}}");
        management.must(
                "PUT", "policies/" + name + "/ours", "{'pattern': 'c', 'definition': {'aws-dialect': 'celery'}}");
        ConnectionFactory factory = server.rabbit();
        factory.setVirtualHost(name);
        try (Connection connection = factory.newConnection()) {
            connection.createChannel().queueDeclare("", true, false, false, null);
        }
        String export = management.must("GET", "definitions/" + name, "");
        JsonNode policies = management.json("policies/" + name);

        ManagementApiClient rabbit = new ManagementApiClient(RealRabbitMq.endpoints(), "guest", "guest");
        management.must("DELETE", "vhosts/" + name, "");
        for (ManagementApiClient side : List.of(rabbit, management)) {
            side.must("PUT", "vhosts/" + name, "{}");
            side.must("POST", "definitions/" + name, export);
        }
        assertThat(rabbit.json("policies/" + name).findValues("definition")).hasToString("[{\"max-length\":5}]");
        assertThat(management.json("policies/" + name)).isEqualTo(policies);
    }

    @Test
    void theDefaultVhostKeepsItsAccountWhenItIsMadeAgain() throws Exception {
        try (Server own = QuaysideJar.start(List.of(), "--in-memory")) {
            ManagementApiClient api = new ManagementApiClient(own.endpoints(), "guest", "guest");
            api.must("DELETE", "vhosts/%2F", "");
            api.must("PUT", "vhosts/%2F", "{}");
            assertThat(api.json("vhosts/%2F").path("aws_account").asText()).isEqualTo("000000000000");
        }
    }
}
