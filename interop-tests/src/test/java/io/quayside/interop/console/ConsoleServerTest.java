package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.ENTER;
import static io.quayside.interop.console.BrowserTab.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.QuaysideJar;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The overview and its history, connections, and a server in trouble. */
class ConsoleServerTest extends ConsoleCase {
    @Test
    void theOverviewIsOfItsVhostAndShowsAPeakFromBeforeItWasOpened() throws Exception {
        tab.shows("main", "AMQP 0-9-1", "AMQP 1.0 and JMS", "SQS and SNS");
        open("memory");
        tab.shows("main", "Common pool", "socket_buffers", "history");
        declare("orders", null);
        send("orders", null, Collections.nCopies(77, "burst").toArray(String[]::new));
        soon(() -> assertThat(api.json("overview?vhost=" + vhost + "&lengths_age=60&lengths_incr=1")
                        .at("/queue_totals/messages_ready_details/samples"))
                .anyMatch(each -> each.path("sample").asInt() == 77));
        channel.queuePurge("orders");

        open("overview");

        tab.hasCount(".chart[aria-label='Depth, with a peak of 77']", 1);
        assertThat(tab.text(".tiles")).containsSubsequence("Ready", "0", "Queues", "1", "Connections", "1");
    }

    @Test
    void aFrozenServerIsReportedAndLeavesAGapInTheCharts() throws Exception {
        try (Server own = QuaysideJar.startWith(Map.of())) {
            logIn(
                    "http://" + Endpoints.HOST + ":" + own.endpoints().adminPort() + "/#/overview/%2F?range=minute",
                    "guest",
                    "guest");
            String depthLines = ".chart[aria-label^=Depth] .blue polyline";
            tab.hasCount(depthLines, 1);
            tab.press("Queues");
            tab.press("New queue");

            signal(own, "STOP");
            tab.fill("name", "orders\n");
            tab.shows("dialog", "Waiting for the server");
            tab.shows(".banner", "not answering");
            signal(own, "CONT");

            tab.shows("tbody", "orders");
            soon(() -> assertThat(tab.text(".banner")).isEmpty());
            tab.press("Overview");
            soon(() -> assertThat(tab.texts(depthLines)).hasSizeGreaterThan(1));
        }
    }

    private static void signal(Server server, String signal) throws Exception {
        assertThat(new ProcessBuilder(
                                "kill", "-" + signal, "" + server.process().pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void closeActsOnTheFocusedConnectionThoughTheRowsHaveMoved() throws Exception {
        Map<String, Connection> byName = new HashMap<>();
        for (String client : List.of("billing-1", "billing-2", "billing-3")) {
            byName.put(client, connect(client));
        }
        open("connections");
        tab.filter("billing");
        tab.hasCount("tbody tr", 3);
        List<String> clients = tab.texts("tbody td:nth-child(3)");
        tab.evaluate("document.querySelector('tbody tr:nth-child(2) button').focus()");

        byName.get(clients.get(0)).close();
        tab.hasCount("tbody tr", 2);
        tab.type(ENTER);
        confirm("Close", clients.get(1));

        soon(() -> assertThat(byName.get(clients.get(1)).isOpen()).isFalse());
        assertThat(byName.get(clients.get(2)).isOpen()).isTrue();
    }

    @Test
    void theChannelThatHoldsTheMostMessagesLeadsToItsClient() throws Exception {
        declare("orders", null);
        send("orders", null, "one");
        connect("hoarder").createChannel().basicGet("orders", false);
        open("connections");

        tab.press("Channels");
        tab.press("Unacknowledged");
        soon(() -> assertThat(tab.texts("tbody td:nth-child(6)")).containsExactly("1", "0"));
        tab.click("tbody a");

        tab.shows("main", "hoarder");
    }

    @Test
    void theOverviewHasTheServersPortsAndEveryPageItsName() throws Exception {
        String name = api.json("cluster-name").path("name").asText();
        tab.shows(".facts", name, "amqp: " + server.amqpPort());

        tab.press("Rename");
        tab.fill("name", vhost + "\n");
        try {
            tab.shows(".notice", "Renamed");
            open("queues");
            tab.shows("aside .server-name", vhost);
        } finally {
            api.must("DELETE", "global-parameters/cluster_name", "");
        }
    }

    @Test
    void aQueueThatIsPolledIsNotShownAsUnreadOrStuck() throws Exception {
        declare("orders", null);
        send("orders", null, "held");
        channel.basicGet("orders", false);
        open("queues", "orders");
        tab.shows("main", "not draining?", "the queue was read over AMQP 0-9-1");

        send("orders", null, "done");
        channel.basicAck(channel.basicGet("orders", false).getEnvelope().getDeliveryTag(), false);

        tab.shows(".diagnosis", "not draining faster?");
    }

    @Test
    void aLongListOfConsumersSaysHowManyAreLeftOut() throws Exception {
        declare("orders", null);
        for (int each = 0; each < 105; each++) {
            channel.basicConsume("orders", false, (tag, delivery) -> {}, tag -> {});
        }

        open("queues", "orders");

        tab.shows("main", "And 5 more");
    }
}
