package io.quayside.interop.management;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The values that the management API and RabbitMQ's metrics show, on a server that has had no other traffic. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ManagementFiguresTest {
    private static Server server;
    private static BusyVhost vhost;
    private static ManagementApiClient api;

    @BeforeAll
    static void start() throws Exception {
        server = QuaysideJar.start(List.of(), "--in-memory");
        vhost = new BusyVhost(server.endpoints(), "v");
        api = vhost.api;
        vhost.channel.queueDeclare("quorum", true, false, false, Map.of("x-queue-type", "quorum"));
        vhost.channel.getConnection().createChannel().close();
        vhost.channel.queueDelete(vhost.channel.queueDeclare().getQueue());
        vhost.channel.basicReject(
                vhost.channel.basicGet("quorum", false).getEnvelope().getDeliveryTag(), false);
        vhost.channel.queueDeclarePassive("quorum");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static void assertHas(JsonNode json, String fields) throws IOException {
        assertThat(json.properties())
                .containsAll(
                        ManagementApiClient.parse(fields.replace('\'', '"')).properties());
    }

    private static List<String> scrape(String path) throws Exception {
        return api.anonymous(path)
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    @Test
    void aQueueShowsItsBytesAndItsConsumer() throws Exception {
        JsonNode queue = api.json("queues/v/classic");

        assertHas(queue, """
                {'message_bytes': 30, 'message_bytes_ready': 20, 'message_bytes_unacknowledged': 10, 'policy': 'p', 'operator_policy': 'o',
                 'exclusive_consumer_tag': 'tag', 'single_active_consumer_tag': null, 'consumer_capacity': 0.0}""");
        assertThat(queue.path("head_message_timestamp").asLong())
                .isBetween(Instant.now().getEpochSecond() - 600, Instant.now().getEpochSecond());
        assertThat(api.json("users/guest/queues").findValuesAsText("exclusive")).containsExactly("true");
    }

    @Test
    void aChannelTellsConfirmsReturnsAndDropsApart() throws Exception {
        assertHas(
                api.json("vhosts/v/channels").at("/0/message_stats"),
                "{'publish': 6, 'confirm': 6, 'drop_unroutable': 1, 'return_unroutable': 2, 'get_empty': 1, 'deliver': 1, 'get': 1}");
    }

    @Test
    void aConnectionCountsItsBytes() throws Exception {
        JsonNode connection = api.json("connections/" + vhost.connectionInPath());

        assertThat(connection.path("recv_oct").asInt()).isBetween(630, 5000);
        assertThat(connection.path("send_oct").asInt()).isBetween(420, 5000);
    }

    @Test
    void theOverviewCountsWhatCameAndWent() throws Exception {
        assertHas(api.json("overview").path("churn_rates"), """
                {'connection_created': 1, 'connection_closed': 0, 'channel_created': 2, 'channel_closed': 1,
                 'queue_declared': 5, 'queue_created': 4, 'queue_deleted': 1}""");
    }

    @Test
    void theClusterCanBeNamed() throws Exception {
        api.must("PUT", "cluster-name", "{'name': 'a \\'b'}");

        assertThat(api.json("overview").path("cluster_name").asText()).isEqualTo("a \"b");
        assertThat(scrape("/metrics/detailed")).anyMatch(line -> line.contains("rabbitmq_cluster=\"a \\\"b\""));
        assertThat(api.call("PUT", "global-parameters/cluster_name", "{'value': 5}")
                        .statusCode())
                .isEqualTo(400);
    }

    @Test
    void aGlobalParameterThatCouldNotBeStoredIsRefused() throws Exception {
        api.must("PUT", "global-parameters/a", "{'value': '" + "x".repeat(100_000) + "'}");
        api.must("PUT", "global-parameters/b", "{'value': '" + "x".repeat(100_000) + "'}");

        assertThat(api.call("PUT", "global-parameters/c", "{'value': '" + "x".repeat(100_000) + "'}")
                        .body())
                .contains("at most 262144 bytes");
        assertThat(api.call("PUT", "global-parameters/c", "{'value': {'\\ud800': 1, '\\ud801': 2}}")
                        .statusCode())
                .isEqualTo(400);
        assertThat(api.json("global-parameters").findValuesAsText("name"))
                .contains("a", "b")
                .doesNotContain("c");
    }

    @Test
    void metricsAreSummedOrGivenForEachObject() throws Exception {
        assertThat(scrape("/metrics"))
                .contains(
                        "rabbitmq_queue_messages_ready 4",
                        "rabbitmq_queue_messages_unacked 1",
                        "rabbitmq_queue_messages_bytes 50",
                        "rabbitmq_connections 1",
                        "rabbitmq_channel_messages_unroutable_dropped_total 1",
                        "rabbitmq_global_messages_received_total{protocol=\"amqp091\"} 6",
                        "rabbitmq_global_messages_routed_total{protocol=\"amqp091\"} 6",
                        "rabbitmq_global_messages_unroutable_returned_total{protocol=\"amqp091\"} 2",
                        "rabbitmq_global_messages_dead_lettered_rejected_total 1",
                        "rabbitmq_global_publishers{protocol=\"amqp091\"} 1",
                        "rabbitmq_message_size_bytes_bucket{protocol=\"amqp091\",le=\"100.0\"} 3",
                        "rabbitmq_message_size_bytes_bucket{protocol=\"amqp091\",le=\"1e+06\"} 6",
                        "rabbitmq_message_size_bytes_sum{protocol=\"amqp091\"} 630");
        assertThat(scrape("/metrics/per-object"))
                .contains(
                        "rabbitmq_queue_messages{vhost=\"v\",queue=\"classic\"} 3",
                        "rabbitmq_exchange_messages_unroutable_returned_total{vhost=\"v\",exchange=\"x\"} 2");
    }

    @Test
    void theSeriesOfSingleQueuesCanBeLeftOut() throws Exception {
        assertThat(scrape("/metrics?queues=false"))
                .contains("rabbitmq_queues 3")
                .noneMatch(line -> line.contains("queue=\""));
    }

    @Test
    void detailedMetricsAreOnlyThoseAskedFor() throws Exception {
        assertThat(scrape("/metrics/detailed?family=queue_consumer_count&family=vhost_status&vhost=v&queue=%5Ec"))
                .filteredOn(line -> !line.contains("_info{"))
                .containsExactly(
                        "rabbitmq_detailed_queue_consumers{vhost=\"v\",queue=\"classic\"} 1",
                        "rabbitmq_cluster_vhost_status{vhost=\"v\"} 1");
        assertThat(api.anonymous("/metrics/detailed?queue=(").statusCode()).isEqualTo(400);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aCounterDoesNotFallWhenItsVhostIsDeleted() throws Exception {
        String counted = "rabbitmq_global_messages_get_empty_total{protocol=\"management\"} 1";
        api.must("PUT", "vhosts/brief", "");
        api.must("PUT", "queues/brief/q", "{}");
        api.must("POST", "queues/brief/q/get", "{'ackmode': 'ack_requeue_false'}");
        assertThat(scrape("/metrics")).contains(counted);

        api.must("DELETE", "vhosts/brief", "");

        assertThat(scrape("/metrics")).contains(counted);
    }
}
