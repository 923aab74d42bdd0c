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

class LeadTest {
    private final List<Piece> offered = new ArrayList<>();
    private final AtomicInteger failures = new AtomicInteger();

    @Test
    void afterAPieceThatRatisRefusesNoLaterOneIsAdmitted() {
        Lead lead = new Lead(
                7,
                entry -> {
                    offered.add(Piece.parse(entry));
                    return offered.size() == 2
                            ? CompletableFuture.failedFuture(new IOException("full"))
                            : new CompletableFuture<>();
                },
                failures::incrementAndGet);

        lead.submit(ByteBuffer.allocate(2 * Piece.MAX_BYTES + 1), mark -> {});

        assertThat(offered).extracting(Piece::isLast).containsExactly(false, false, true);
        assertThat(failures).hasValue(1);
        assertThat(lead.admits(new Piece(6, 1, true, ByteString.EMPTY))).isFalse();
        assertThat(lead.admits(offered.get(0))).isTrue();
        assertThat(lead.admits(offered.get(2))).isFalse();
    }
}
