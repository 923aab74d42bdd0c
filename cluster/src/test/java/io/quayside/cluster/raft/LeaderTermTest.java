package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

class LeaderTermTest {
    private final List<LogChunk> offered = new ArrayList<>();
    private final AtomicInteger failures = new AtomicInteger();

    @Test
    void afterAChunkThatRatisRefusesNoLaterChunkIsAccepted() {
        LeaderTerm leadership = new LeaderTerm(
                7,
                entry -> {
                    offered.add(LogChunk.parse(entry));
                    return offered.size() == 2
                            ? CompletableFuture.failedFuture(new IOException("full"))
                            : new CompletableFuture<>();
                },
                (term, onConfirmed) -> {},
                failures::incrementAndGet);

        leadership.submit(ByteBuffer.allocate(2 * LogChunk.MAX_BYTES + 1), position -> {});

        assertThat(offered).extracting(LogChunk::isLast).containsExactly(false, false, true);
        assertThat(failures).hasValue(1);
        assertThat(leadership.acceptIfNext(new LogChunk(6, 1, true, false, ByteString.EMPTY)))
                .isFalse();
        assertThat(leadership.acceptIfNext(offered.get(0))).isTrue();
        assertThat(leadership.acceptIfNext(offered.get(2))).isFalse();
    }
}
