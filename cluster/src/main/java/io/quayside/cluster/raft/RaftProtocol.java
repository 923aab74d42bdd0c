package io.quayside.cluster.raft;

import io.quayside.core.rpc.WireSchema;

/**
 * The calls that carry Ratis's messages. Ratis encodes those itself, and keeps them compatible between its releases.
 * Its appends are not listed: they are the only pipelined calls, and travel in no wrapper.
 */
public final class RaftProtocol {
    public static final WireSchema SCHEMA = new WireSchema()
            .rpc(1, RatisTransport.Call.class, "1:operation 2:request")
            .rpc(2, HeartbeatBatcher.Heartbeats.class, "1:requests")
            .enumeration(RatisTransport.Operation.class, "1:VOTE 2:SNAPSHOT 3:ELECT")
            .record(
                    Replica.Status.class,
                    "1:term 2:isLeader 3:isServing 4:voters 5:votersSince 6:upToDateNodes 7:isReplaying");

    private RaftProtocol() {}
}
