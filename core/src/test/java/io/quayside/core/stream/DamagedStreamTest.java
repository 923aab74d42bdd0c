package io.quayside.core.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.engine.VhostSalvage;
import io.quayside.core.report.Damage;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedStreamTest extends StreamCase {
    private static final int MESSAGES = 3000;

    private final List<String> losses = new ArrayList<>();

    @BeforeEach
    void fill() throws Exception {
        vhost.publish(numbers(0, MESSAGES).stream().map(number -> vhost.persistent("s", "<" + number + ">")));
        vhost.declare("billing", QueueSetting.STREAM_SOURCE, "s");
        vhost.restart();
        vhost.run();
    }

    private void flip(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    private TestVhost salvageInto(Path fresh) throws IOException {
        new VhostSalvage(directory, Encryption.NONE, new PlainHeaders(), place -> {}, losses::add).writeTo(fresh);
        return new TestVhost(fresh, TestVhost.ROOMY);
    }

    @Test
    void aDamagedMessageCostsItselfAndASalvageKeepsTheOtherOffsetsAndTimes(@TempDir Path fresh) throws Exception {
        for (Path file : Directories.filesUnder(directory.resolve("journal"))) {
            int at = Files.readString(file, ISO_8859_1).indexOf("<1234>");
            if (at >= 0) {
                flip(file, at);
            }
        }
        vhost.pass(HOUR);
        vhost.publish("s", "<" + MESSAGES + ">");
        vhost.pass(2000);

        try (TestVhost salvaged = salvageInto(fresh)) {
            salvaged.now = vhost.now;
            assertThat(salvaged.readStream("s", StreamOptions.from(StreamOffset.FIRST)))
                    .hasSize(MESSAGES)
                    .allSatisfy(each ->
                            assertThat(each.message().body()).asString(UTF_8).isEqualTo("<" + offsetOf(each) + ">"));
            assertThat(salvaged.ask(new Request.FindOffset("s", StreamOffset.since(vhost.now - 3000))))
                    .isEqualTo(MESSAGES);
            assertThat(TestVhost.bodies(salvaged.drain("billing"))).containsExactly("<" + MESSAGES + ">");
        }
        assertThat(losses).singleElement().asString().endsWith("of queue 's' is lost");
    }

    @Test
    void aDamagedPageTakesTheStreamOutOfServiceAndASalvageStillFindsItsMessages(@TempDir Path fresh) throws Exception {
        flip(
                Directories.filesUnder(directory.resolve("pages")).stream()
                        .sorted()
                        .findFirst()
                        .orElseThrow(),
                SegmentLog.MAX_EMPTY_BYTES + 100);

        assertThat(read("s", StreamOffset.FIRST)).isEmpty();

        assertThat(vhost.runtime.damage()).extracting(Damage::queue).containsExactly("s");
        assertRefused(Refusal.Reason.DAMAGED, "out of service", () -> read("s", StreamOffset.LAST));
        try (TestVhost salvaged = salvageInto(fresh)) {
            assertThat(Stream.concat(
                                    salvaged.drain(VhostSalvage.QUEUE).stream(),
                                    salvaged.readStream("s", StreamOptions.from(StreamOffset.FIRST)).stream())
                            .map(each -> new String(each.message().body(), UTF_8))
                            .distinct())
                    .hasSize(MESSAGES);
        }
    }
}
