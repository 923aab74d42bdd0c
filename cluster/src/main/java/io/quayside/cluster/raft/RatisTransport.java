package io.quayside.cluster.raft;

import io.quayside.cluster.link.Dialer;
import io.quayside.core.disk.Directories;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.util.ProtoUtils;

/**
 * Carries Ratis's four calls over the cluster's links, so that a node has one port and one way to authenticate. Ratis
 * instantiates it by its class name.
 */
public final class RatisTransport implements RpcType {

    static final String CONTEXT = "quayside.context";

    /**
     * The parts of a node that sending and receiving both need.
     *
     * @param root holds the directory of each group
     */
    record Context(
            Dialer dialer,
            Path root,
            ElectionTimeouts timeouts,
            HeartbeatBatcher heartbeats,
            AppendSender appends,
            ReplayLimiter replays,
            Function<UUID, Optional<RatisGroup>> groups) {
        /** The group, if it must wait for its turn to replay. */
        Optional<RatisGroup> waitingToReplay(RaftRpcRequestProto header) {
            return group(header).filter(group -> !replays.admits(group));
        }

        Optional<RatisGroup> group(RaftRpcRequestProto header) {
            return groups.apply(groupOf(header).getUuid());
        }
    }

    enum Operation {
        VOTE,
        SNAPSHOT,
        ELECT
    }

    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    record Call(Operation operation, byte[] request) implements RpcRequest<byte[]> {}

    static RaftGroupId groupOf(RaftRpcRequestProto header) {
        return ProtoUtils.toRaftGroupId(header.getRaftGroupId());
    }

    /** Makes a vote durable before another node hears of it, whichever node it is for. See {@link LogDirectorySync}. */
    static void syncVote(RequestVoteRequestProto request, Path root) throws IOException {
        if (!request.getPreVote()) {
            Directories.sync(LogDirectorySync.directoryIn(RaftNode.groupDirectory(
                    root, groupOf(request.getServerRequest()).getUuid())));
        }
    }

    @Override
    public String name() {
        return RatisTransport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new RatisSender(this, parameters.getNonNull(CONTEXT, Context.class));
    }
}
