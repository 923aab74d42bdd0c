package io.quayside.cluster.raft;

import io.quayside.cluster.link.Dialer;
import io.quayside.core.Errands;
import io.quayside.core.request.Unavailable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.util.ProtoUtils;

/**
 * Carries Ratis's four calls over our links, so that a node has one port and one way to prove who it is. Ratis makes it by
 * its class name.
 */
public final class Transport implements RpcType {
    static final String DIALER = "quayside.dialer";

    /** Long enough for a sync on a busy disk. A dead link that is not noticed sooner stops nothing but its own follower. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    /** The last part of a snapshot is answered once all of it is synced. */
    private static final Duration SNAPSHOT_PATIENCE = Duration.ofSeconds(60);

    private static final long MILLIS_BETWEEN_TRIES = 200;

    enum Operation {
        VOTE,
        APPEND,
        SNAPSHOT,
        ELECT
    }

    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    record Call(Operation operation, byte[] request) implements Errands.Errand<byte[]> {
        /** @param homes the directory of each group */
        byte[] runOn(RaftServer server, Function<UUID, Path> homes) throws IOException {
            MessageLite reply = switch (operation) {
                case VOTE -> server.requestVote(RequestVoteRequestProto.parseFrom(request));
                case APPEND -> server.appendEntries(AppendEntriesRequestProto.parseFrom(request));
                case SNAPSHOT -> install(server, InstallSnapshotRequestProto.parseFrom(request), homes);
                case ELECT -> server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request));
            };
            return reply.toByteArray();
        }

        private static MessageLite install(
                RaftServer server, InstallSnapshotRequestProto part, Function<UUID, Path> homes) throws IOException {
            MessageLite reply = server.installSnapshot(part);
            if (part.getSnapshotChunk().getRequestIndex() == 0) {
                Leftovers.clearAllBut(
                        homes.apply(
                                ProtoUtils.toRaftGroupId(part.getServerRequest().getRaftGroupId())
                                        .getUuid()),
                        part.getSnapshotChunk().getRequestId());
            }
            return reply;
        }
    }

    @Override
    public String name() {
        return Transport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new Sender(this, parameters.getNonNull(DIALER, Dialer.class));
    }

    private record Sender(RpcType type, Dialer dialer) implements ServerFactory, RaftServerRpc {
        @Override
        public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
            return RequestVoteReplyProto.parseFrom(call(request.getServerRequest(), Operation.VOTE, request));
        }

        @Override
        public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
            return AppendEntriesReplyProto.parseFrom(call(request.getServerRequest(), Operation.APPEND, request));
        }

        @Override
        public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
            return InstallSnapshotReplyProto.parseFrom(call(request.getServerRequest(), Operation.SNAPSHOT, request));
        }

        @Override
        public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
                throws IOException {
            return StartLeaderElectionReplyProto.parseFrom(call(request.getServerRequest(), Operation.ELECT, request));
        }

        private byte[] call(RaftRpcRequestProto header, Operation operation, MessageLite request) throws IOException {
            try {
                return dialer.shared(header.getReplyId().toStringUtf8(), Dialer.Purpose.RAFT)
                        .call(
                                new Call(operation, request.toByteArray()),
                                operation == Operation.SNAPSHOT ? SNAPSHOT_PATIENCE : PATIENCE);
            } catch (Unavailable e) {
                if (operation == Operation.APPEND || operation == Operation.SNAPSHOT) {
                    // Ratis tries these again at once, for as long as a node is down.
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(MILLIS_BETWEEN_TRIES));
                }
                throw e;
            }
        }

        @Override
        public RaftServerRpc newRaftServerRpc(RaftServer server) {
            return this;
        }

        @Override
        public RpcType getRpcType() {
            return type;
        }

        /** Ratis only shows it. */
        @Override
        public InetSocketAddress getInetSocketAddress() {
            return InetSocketAddress.createUnresolved("link", 0);
        }

        // The dialer finds nodes by their names, and opens and closes its own connections.

        @Override
        public void start() {}

        @Override
        public void addRaftPeers(Collection<RaftPeer> peers) {}

        @Override
        public void handleException(RaftPeerId peer, Exception cause, boolean reconnect) {}

        @Override
        public void close() {}
    }
}
