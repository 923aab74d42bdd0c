package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.junit.jupiter.api.Test;

class HeartbeatMatchTest {
    private static final AppendEntriesRequestProto AFTER_SEVEN = AppendEntriesRequestProto.newBuilder()
            .setPreviousLog(TermIndexProto.newBuilder().setTerm(1).setIndex(7))
            .build();

    private static AppendEntriesReplyProto reply(AppendResult result, long committed) {
        return AppendEntriesReplyProto.newBuilder()
                .setResult(result)
                .setFollowerCommit(committed)
                .build();
    }

    @Test
    void anAcceptedHeartbeatShowsOnlyWhatIsBothMatchedAndCommitted() {
        assertThat(HeartbeatMatch.indexShownBy(AFTER_SEVEN, reply(AppendResult.SUCCESS, 5)))
                .hasValue(5);
        assertThat(HeartbeatMatch.indexShownBy(AFTER_SEVEN, reply(AppendResult.SUCCESS, 9)))
                .hasValue(7);
        assertThat(HeartbeatMatch.indexShownBy(AFTER_SEVEN, reply(AppendResult.INCONSISTENCY, 7)))
                .isEmpty();
    }
}
