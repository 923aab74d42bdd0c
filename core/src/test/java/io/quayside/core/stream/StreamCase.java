package io.quayside.core.stream;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Value;
import io.quayside.core.report.StreamReport;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.StreamOffset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A vhost with small caches, and the stream "s". */
abstract class StreamCase extends VhostTest {
    static final long HOUR = Duration.ofHours(1).toMillis();

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    @BeforeEach
    void declareStream() {
        vhost.declareStream("s");
    }

    void publish(String queue, int from, int to) {
        vhost.publish(queue, numbers(from, to).toArray(String[]::new));
    }

    List<String> read(String stream, StreamOffset start) {
        return TestVhost.bodies(vhost.readStream(stream, StreamOptions.from(start)));
    }

    StreamReport report(String stream) {
        return vhost.ask(new Request.ReportQueues(stream, false)).get(0).stream();
    }

    static long offsetOf(Delivery delivery) {
        return ((Value.Int) delivery.message().annotations().get(StreamOffset.KEY)).value();
    }

    long journalBytes() throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve("journal"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
