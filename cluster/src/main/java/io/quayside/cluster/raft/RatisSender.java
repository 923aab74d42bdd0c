package io.quayside.cluster.raft;

import static io.quayside.cluster.raft.RatisTransport.syncVote;

import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.raft.RatisTransport.Call;
import io.quayside.cluster.raft.RatisTransport.Context;
import io.quayside.cluster.raft.RatisTransport.Operation;
import io.quayside.core.api.UnavailableException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.UUID;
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
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Sends the calls of this node's Ratis server to other nodes. */
record RatisSender(RpcType type, Context context) implements ServerFactory, RaftServerRpc {
    /** The last part of a snapshot is answered once all of it is synced. */
    private static final Duration SNAPSHOT_TIMEOUT = Duration.ofSeconds(60);

    /** Without a pause, a node that is down would be called as fast as the calls fail. */
    static final long RETRY_DELAY_MILLIS = 200;

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        if (request.getPreVote()
                && context.waitingToReplay(request.getServerRequest()).isPresent()) {
            throw new UnavailableException("other groups are replaying their logs");
        }
        syncVote(request, context.root());
        return RequestVoteReplyProto.parseFrom(call(request.getServerRequest(), Operation.VOTE, request));
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
        throw new UnsupportedOperationException(
                "only Ratis's default appender calls this, and PipelinedAppender replaces it");
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        if (isPaused(request.getServerRequest())) {
            throw new UnavailableException("the node is short of disk space");
        }
        return InstallSnapshotReplyProto.parseFrom(call(request.getServerRequest(), Operation.SNAPSHOT, request));
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(call(request.getServerRequest(), Operation.ELECT, request));
    }

    private boolean isPaused(RaftRpcRequestProto header) {
        return context.group(header)
                .filter(group -> group.isPaused(header.getReplyId().toStringUtf8()))
                .isPresent();
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division group, LeaderState leader, FollowerInfo follower) {
        UUID id = group.getMemberId().getGroupId().getUuid();
        RatisGroup own = context.groups().apply(id).orElseThrow();
        PipelinedAppender appender = new PipelinedAppender(group, leader, follower, own, context.appends());
        context.heartbeats().register(id, appender);
        own.senderStarted(appender, group.getInfo().getCurrentTerm());
        return appender;
    }

    private byte[] call(RaftRpcRequestProto header, Operation operation, MessageLite request) throws IOException {
        String node = header.getReplyId().toStringUtf8();
        return context.dialer()
                .shared(node, Dialer.Purpose.RAFT)
                .call(
                        new Call(operation, request.toByteArray()),
                        operation == Operation.SNAPSHOT
                                ? SNAPSHOT_TIMEOUT
                                : context.timeouts().callTimeout());
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public RpcType getRpcType() {
        return type;
    }

    /** Ratis only displays this address. */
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
