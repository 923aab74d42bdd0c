package io.quayside.interop.console;

import static io.quayside.interop.console.BrowserTab.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsoleStreamsTest extends ConsoleCase {
    @Test
    void aPolicyGivesAnExchangeAnArchiveWhichIsReplayed() throws Exception {
        declare("again", null);
        open("policies");
        tab.press("New policy");
        tab.fill("name", "archive");
        tab.fill("pattern", "^amq.topic$");
        tab.press("Streams and archives");
        tab.fill("archive-max-age", "7D");
        confirm("Save");
        channel.basicPublish("amq.topic", "order.paid", null, "last night".getBytes(UTF_8));
        channel.waitForConfirmsOrDie();

        open("exchanges", "amq.topic");
        tab.shows("main", "1 message", "7 d");
        tab.press("Replay");
        tab.fill("destination", "again");
        savePicture("replay");
        confirm("Start", "has 1 message");

        tab.shows("main table", "completed");
        assertThat(takeAll("again")).containsExactly("last night");
    }

    @Test
    void aStreamIsBrowsedFromAnOffsetAndAPositionIsMovedBack() throws Exception {
        declare("log", Map.of("x-queue-type", "stream"));
        send("log", null, "a", "b", "c");
        declare("billing", Map.of("x-stream-source", "log"));
        open("queues", "log");
        tab.fill("offset", "1\n");
        soon(() -> assertThat(tab.texts("td code.clipped")).containsExactly("b", "c"));
        assertThat(tab.texts("main button")).contains("Replay").doesNotContain("Purge", "Edit and resend");
        savePicture("stream");

        open("queues", "billing");
        tab.press("Move position");
        tab.fill("place", "1h");
        confirm("Move", "loses the 0 messages");

        tab.hasCount("td code.clipped", 3);
        assertThat(takeAll("billing")).containsExactly("a", "b", "c");
    }
}
