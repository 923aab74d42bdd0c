package io.quayside.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test is the leader of term 1, and sends one entry in each request to a new member. */
class AppendQueueTest {
    private static final int ENTRIES = 200;

    @TempDir
    Path root;

    private CompletableFuture<byte[]> send(OneNode node, long index) {
        ByteString chunk = new LogChunk(1, index + 1, true, false, ByteString.copyFromUtf8("word " + index)).toEntry();
        AppendEntriesRequestProto.Builder request = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(RaftRpcRequestProto.newBuilder()
                        .setRequestorId(ByteString.copyFromUtf8("b"))
                        .setReplyId(ByteString.copyFromUtf8(OneNode.NAME))
                        .setRaftGroupId(
                                ProtoUtils.toRaftGroupIdProtoBuilder(RaftGroupId.valueOf(OneNode.groupIn(root)))))
                .setLeaderTerm(1)
                .setLeaderCommit(-1)
                .setInitializing(true)
                .addEntries(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(
                                StateMachineLogEntryProto.newBuilder().setLogData(chunk)));
        if (index > 0) {
            request.setPreviousLog(TermIndexProto.newBuilder().setTerm(1).setIndex(index - 1));
        }
        return node.raft.receiveAppend(request.build().toByteArray());
    }

    @Test
    void requestsThatArriveBeforeEarlierRepliesAreAllAcceptedAndStored() throws Exception {
        try (OneNode node = new OneNode(root)) {
            node.raft.join(OneNode.groupIn(root));
            // Ratis reports the very first entry as stored before its sync, unless no other entry is waiting.
            send(node, 0).get(30, TimeUnit.SECONDS);

            List<CompletableFuture<byte[]>> replies = IntStream.range(1, ENTRIES)
                    .mapToObj(index -> send(node, index))
                    .toList();

            for (int index = 1; index < ENTRIES; index++) {
                AppendEntriesReplyProto reply =
                        AppendEntriesReplyProto.parseFrom(replies.get(index - 1).get(30, TimeUnit.SECONDS));
                assertThat(reply.getResult()).isEqualTo(AppendEntriesReplyProto.AppendResult.SUCCESS);
                assertThat(reply.getMatchIndex()).isEqualTo(index);
            }
            assertThat(LogFiles.lastIndex(RaftNode.groupDirectory(root, OneNode.groupIn(root))))
                    .isEqualTo(ENTRIES - 1);
        }
    }
}
