package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.soon;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.jms.QuaysideConnectionFactory;
import io.quayside.jms.xa.QuaysideXid;
import jakarta.jms.JMSContext;
import jakarta.jms.MapMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.XAJMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

class ConsoleMessagesTest extends ConsoleCase {
    private static final String BODIES = "td code.clipped";

    private void lists(String... bodies) {
        soon(() -> assertThat(tab.texts(BODIES)).containsExactly(bodies));
    }

    @Test
    void aPublishedMessageIsShownAsEachProtocolWouldGetItAndIsNotLeased() throws Exception {
        declare("orders", null);
        open("queues", "orders");
        tab.press("Publish");
        tab.fill("headers", "items=3");
        tab.fill("type", "text/plain");
        tab.fill("body", "hello");
        tab.press("Publish");

        tab.shows(".views .rabbit", "hello", "content_type");
        tab.shows(".views .aws", "hello", "3 (Number", "amqp.content-type");
        tab.shows(".views .jms", "hello", "TextMessage");
        assertThat(channel.basicGet("orders", true).getEnvelope().isRedeliver()).isFalse();
    }

    @Test
    void theJmsViewShowsMapsStreamsAndOtherCharacterSets() throws Exception {
        declare("orders", null);
        String url = JmsProvider.url(server.amqpPort()) + "/" + vhost;
        try (JMSContext context = new QuaysideConnectionFactory(url).createContext()) {
            MapMessage map = context.createMapMessage();
            map.setInt("items", 3);
            StreamMessage stream = context.createStreamMessage();
            stream.writeString("in a stream");
            context.createProducer()
                    .send(context.createQueue("orders"), map)
                    .send(context.createQueue("orders"), stream);
        }
        AMQP.BasicProperties latin1 = new AMQP.BasicProperties.Builder()
                .contentType("text/plain; charset=ISO-8859-1")
                .build();
        channel.basicPublish("", "orders", latin1, "café".getBytes(ISO_8859_1));
        channel.waitForConfirmsOrDie();
        open("queues", "orders");

        tab.shows(".views .jms", "MapMessage", "items");
        tab.click("tbody tr:nth-child(2) button[aria-pressed]");
        tab.shows(".views .jms", "StreamMessage", "in a stream");
        tab.click("tbody tr:nth-child(3) button[aria-pressed]");
        tab.shows(".views .jms", "TextMessage", "café");
    }

    @Test
    void aLargeBodyIsSaidToBeCutAndDownloadsWhole() throws Exception {
        declare("orders", null);
        send("orders", null, "x".repeat(300_000));
        open("queues", "orders");

        tab.hasCount(".views .warning", 3);
        tab.press("Download");

        soon(() -> {
            try (Stream<Path> files = Files.list(browser.downloads())) {
                assertThat(files).anySatisfy(file -> assertThat(file).hasSize(300_000));
            }
        });
    }

    @Test
    void theListFollowsTheQueueAndPagesBothWays() throws Exception {
        declare("orders", null);
        open("queues", "orders");
        tab.shows("main", "No ready messages");

        send("orders", null, IntStream.range(0, 12).mapToObj(each -> "m" + each).toArray(String[]::new));

        tab.hasCount(BODIES, 10);
        tab.press("Next");
        lists("m10", "m11");
        tab.press("Previous");
        tab.shows(BODIES, "m0", "m9");
    }

    @Test
    void messagesAreFoundByTextHeaderOrSelectorAndOnlyTheChosenGo() throws Exception {
        declare("orders", null);
        declare("aside", null);
        send("orders", Map.of("tenant-id", "b"), "apple", "pear");
        send("orders", Map.of("a", "b"), "plum", "pineapple");
        open("queues", "orders");

        tab.fill("selector", "a=b\n");
        tab.shows("main", "Nothing matches", "single quotes");
        tab.fill("selector", "a = 'b'\n");
        lists("plum", "pineapple");
        tab.press("Purge");
        tab.shows("dialog", "4 messages", "whatever you have searched for");
        tab.press("Cancel");

        tab.fill("selector", "");
        tab.fill("header", "tenant-id=b\n");
        lists("apple", "pear");
        tab.click("tbody tr:nth-child(2) [type=checkbox]");
        tab.press("Delete chosen");
        confirm("Delete", "1 message in orders");
        lists("apple");

        tab.fill("header", "");
        tab.fill("text", "apple\n");
        lists("apple", "pineapple");
        tab.press("Choose all that match");
        tab.press("Move chosen");
        tab.fill("destination", "aside");
        confirm("Move", "Move 2 messages");

        assertThat(takeAll("orders")).containsExactly("plum");
        assertThat(takeAll("aside")).containsExactly("apple", "pineapple");
    }

    @Test
    void leasedAndDelayedMessagesShowWhoHoldsThemAndWhenTheyAreDue() throws Exception {
        declare("orders", null);
        declare("later", Map.of("x-delivery-delay", 3_600_000));
        send("orders", null, "held");
        send("later", null, "waiting");
        connect("worker").createChannel().basicGet("orders", false);

        open("queues", "later");
        tab.press("Delayed");
        tab.shows("main table", "waiting", "in 60 min");
        open("queues", "orders");
        tab.press("Leased");
        tab.shows("main table", "held", "guest for");
        tab.click("main table a.name");

        tab.shows("main", "connection_name", "worker");
    }

    @Test
    void deadLettersAreGroupedEditedAndRedrivenPastAMessageThatNeverDied() throws Exception {
        declare("dead", null);
        send("dead", null, "stranger");
        Map<String, Object> toDead = Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead");
        for (String queue : List.of("orders", "mail")) {
            declare(queue, toDead);
            send(queue, Map.of("id", Long.MAX_VALUE), "bad " + queue);
            channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
        }
        open("queues", "dead");
        tab.shows("main table", "rejected in", "bad mail");

        tab.press("Group dead letters");
        tab.pressIn("orders", "Show");
        lists("bad orders");
        tab.press("Edit and resend");
        tab.fill("body", "mended");
        confirm("Resend");
        GetResponse resent = channel.basicGet("orders", true);
        assertThat(resent.getBody()).asString(UTF_8).isEqualTo("mended");
        assertThat(resent.getProps().getHeaders()).containsEntry("id", Long.MAX_VALUE);

        tab.press("Redrive");
        confirm("Start", "2 ready messages");
        tab.shows("main", "1 of 2 moved;");
        assertThat(takeAll("mail")).containsExactly("bad mail");
        assertThat(takeAll("dead")).containsExactly("stranger");
    }

    @Test
    void aPublishSaysWhichQueuesRefusedItOrDroppedIt() throws Exception {
        declare("roomy", null);
        declare("full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        declare("unique", Map.of("x-message-deduplication", true));
        for (String queue : List.of("roomy", "full")) {
            channel.queueBind(queue, "amq.fanout", "");
        }
        open("exchanges", "amq.fanout");
        tab.press("Publish");
        tab.fill("body", "hello");
        tab.press("Publish");
        soon(() -> assertThat(tab.text("dialog")).containsSubsequence("Taken by", "roomy", "are full", "full"));

        send("unique", Map.of("x-deduplication-header", "same"), "first");
        open("queues", "unique");
        tab.press("Publish");
        tab.fill("headers", "x-deduplication-header=same");
        tab.press("Publish");
        tab.shows("dialog .problem", "No queue took the message", "duplicate");
    }

    @Test
    void aTraceShowsAPublishAndEndsWithItsPage() throws Exception {
        declare("orders", null);
        open("trace");
        tab.press("Start");
        tab.shows("main", "Nothing so far");
        soon(() -> assertThat(api.json("vhosts/" + vhost).path("tracing").asBoolean())
                .isTrue());

        send("orders", null, "traced");
        tab.shows("tbody", "publish.", "orders", "guest", "traced");
        tab.press("Overview");

        soon(() -> assertThat(api.json("vhosts/" + vhost).path("tracing").asBoolean())
                .isFalse());
        assertThat(api.json("queues/" + vhost)).hasSize(1);
    }

    @Test
    void anAdministratorCommitsABranchInDoubtAndForgetsIt() throws Exception {
        Xid xid = new QuaysideXid(1, vhost.getBytes(UTF_8), new byte[1]);
        String url = JmsProvider.url(server.amqpPort()) + "/" + vhost;
        try (XAJMSContext context = new QuaysideConnectionFactory(url).createXAContext()) {
            context.getXAResource().start(xid, XAResource.TMNOFLAGS);
            context.createProducer().send(context.createQueue("receipts"), "receipt");
            context.getXAResource().end(xid, XAResource.TMSUCCESS);
            context.getXAResource().prepare(xid);
        }
        open("transactions");
        tab.shows("main table", xid.toString(), "In doubt", "receipts");

        pressAndConfirm("Commit", "1 sent message");

        tab.shows("main table", "Committed by an operator");
        assertThat(takeAll("receipts")).containsExactly("receipt");
        pressAndConfirm("Forget");
        tab.shows("main", "No branches");
    }
}
