package io.quayside.cluster.raft;

import static io.quayside.cluster.raft.RatisTransport.groupOf;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.LifeCycle;

/**
 * Lets the second voter of a group vote as soon as its log says that it is being added.
 *
 * <p>Ratis keeps a new member from voting until a leader tells it to. The first voter may already count on that vote,
 * so if it loses the lead before it has told the new member, the group could never have a leader again.
 */
final class SecondVoter {
    private SecondVoter() {}

    /**
     * Gives this node the heartbeat that it missed, if the candidate is the sole voter that was adding it. No other node
     * can have led the group since.
     */
    static void enableIfAskedByFirst(RaftServer server, RaftRpcRequestProto voteRequest) throws IOException {
        RaftServer.Division division = server.getDivision(groupOf(voteRequest));
        RaftConfiguration voters = division.getRaftConf();
        RaftPeerId candidate = RaftPeerId.valueOf(voteRequest.getRequestorId());
        if (division.getInfo().getLifeCycleState() == LifeCycle.State.STARTING
                && idsOf(voters.getPreviousPeers()).equals(List.of(candidate))
                && idsOf(voters.getCurrentPeers()).contains(server.getId())) {
            server.appendEntries(AppendEntriesRequestProto.newBuilder()
                    .setServerRequest(voteRequest)
                    .setLeaderTerm(division.getInfo().getCurrentTerm())
                    .setLeaderCommit(RaftLog.INVALID_LOG_INDEX)
                    .build());
        }
    }

    private static List<RaftPeerId> idsOf(Collection<RaftPeer> peers) {
        return peers.stream().map(RaftPeer::getId).toList();
    }
}
