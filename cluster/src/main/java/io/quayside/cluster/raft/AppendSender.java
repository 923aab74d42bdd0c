package io.quayside.cluster.raft;

import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.NodeLink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;

/** Sends the entries and heartbeats of all this node's groups, and counts the bytes on their way to each node. Thread-safe. */
final class AppendSender {
    /** Enough for 100 MB/s at a round trip of 40 ms. The groups share it, so it also bounds the other node's memory. */
    private static final long WINDOW_BYTES = 4 << 20;

    private final Dialer dialer;
    private final ElectionTimeouts timeouts;
    private final HeartbeatBatcher heartbeats;
    private final Map<String, AtomicLong> unansweredBytes = new ConcurrentHashMap<>();

    AppendSender(Dialer dialer, ElectionTimeouts timeouts, HeartbeatBatcher heartbeats) {
        this.dialer = dialer;
        this.timeouts = timeouts;
        this.heartbeats = heartbeats;
    }

    /** Whether a group that already has entries on their way to the node may send more. */
    boolean hasRoomFor(String node) {
        return bytesTo(node).get() < WINDOW_BYTES;
    }

    /**
     * Blocks only to connect.
     *
     * @param mayBeBatched true for a heartbeat that nothing waits for
     */
    CompletableFuture<AppendEntriesReplyProto> send(AppendEntriesRequestProto request, boolean mayBeBatched) {
        String node = request.getServerRequest().getReplyId().toStringUtf8();
        UUID group = RatisTransport.groupOf(request.getServerRequest()).getUuid();
        byte[] encoded = request.toByteArray();
        return (mayBeBatched && heartbeats.isIdle(group, node)
                        ? heartbeats.send(node, encoded)
                        : sendNow(node, encoded))
                .thenApply(AppendSender::parse);
    }

    private CompletableFuture<byte[]> sendNow(String node, byte[] request) {
        try {
            NodeLink link = dialer.shared(node, Dialer.Purpose.RAFT);
            AtomicLong bytes = bytesTo(node);
            int length = request.length;
            bytes.addAndGet(length);
            return link.pipeline(request, timeouts.callTimeout())
                    .whenComplete((reply, failure) -> bytes.addAndGet(-length));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private AtomicLong bytesTo(String node) {
        return unansweredBytes.computeIfAbsent(node, first -> new AtomicLong());
    }

    private static AppendEntriesReplyProto parse(byte[] reply) {
        try {
            return AppendEntriesReplyProto.parseFrom(reply);
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
