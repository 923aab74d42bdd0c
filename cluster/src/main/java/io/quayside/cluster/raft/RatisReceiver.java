package io.quayside.cluster.raft;

import static io.quayside.cluster.raft.RatisTransport.groupOf;
import static io.quayside.cluster.raft.RatisTransport.syncVote;

import io.quayside.cluster.raft.RatisTransport.Call;
import io.quayside.cluster.raft.RatisTransport.Context;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the calls of other nodes on this node's Ratis server. */
record RatisReceiver(RaftServer server, Context context, Executor workers) {
    private static final Logger LOG = LoggerFactory.getLogger(RatisReceiver.class);

    byte[] run(Call call) throws IOException {
        byte[] request = call.request();
        MessageLite reply = switch (call.operation()) {
            case VOTE -> vote(RequestVoteRequestProto.parseFrom(request));

            case SNAPSHOT -> installInTurn(InstallSnapshotRequestProto.parseFrom(request));
            case ELECT -> server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request));
        };
        return reply.toByteArray();
    }

    List<Optional<byte[]>> run(HeartbeatBatcher.Heartbeats batch) {
        List<Optional<byte[]>> replies = new ArrayList<>();
        for (byte[] request : batch.requests()) {
            try {
                replies.add(Optional.of(
                        server.appendEntries(withCommitHeldBack(AppendEntriesRequestProto.parseFrom(request)))
                                .toByteArray()));
            } catch (IOException | RuntimeException e) {
                LOG.debug("A heartbeat failed: {}", e.toString());
                replies.add(Optional.empty());
            }
        }
        return replies;
    }

    /** Does not block. */
    CompletableFuture<byte[]> append(byte[] encoded) throws IOException {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(encoded).newCodedInput();
        // The entries then share the array, instead of copying it.
        in.enableAliasing(true);
        AppendEntriesRequestProto request = AppendEntriesRequestProto.parseFrom(in);
        RatisGroup group = startedGroup(request.getServerRequest());
        return group.appends
                .add(
                        group.division().orElseThrow(),
                        () -> withCommitHeldBack(
                                request.getEntriesCount() == 0 ? request : group.incoming.convert(request)),
                        workers)
                .thenApply(MessageLite::toByteArray);
    }

    private RatisGroup startedGroup(RaftRpcRequestProto header) throws UnavailableException {
        return context.group(header)
                .filter(found -> found.division().isPresent())
                .orElseThrow(() -> new UnavailableException("it has not started that group"));
    }

    /** A group that must wait to replay is told of no new commit. Learning of a commit late is always safe. */
    private AppendEntriesRequestProto withCommitHeldBack(AppendEntriesRequestProto request) {
        return context.waitingToReplay(request.getServerRequest())
                .map(group -> request.toBuilder()
                        .setLeaderCommit(Math.min(request.getLeaderCommit(), group.appliedIndex()))
                        .build())
                .orElse(request);
    }

    private MessageLite vote(RequestVoteRequestProto request) throws IOException {
        SecondVoter.enableIfAskedByFirst(server, request.getServerRequest());
        MessageLite reply = server.requestVote(request);
        syncVote(request, context.root());
        return reply;
    }

    /**
     * A leader that abandons a snapshot transfer begins another, while a part of the first may still be on its way. The
     * first part of each transfer deletes the files of every other transfer. So an earlier transfer must be refused
     * from then on, or it would be installed without those files.
     */
    private MessageLite installInTurn(InstallSnapshotRequestProto part) throws IOException {
        RatisGroup group = startedGroup(part.getServerRequest());
        group.incoming.requireReadable(part);
        AtomicReference<String> transfer = group.snapshotTransfer;
        String id = part.getSnapshotChunk().getRequestId();
        boolean isFirst = part.getSnapshotChunk().getRequestIndex() == 0;
        synchronized (transfer) {
            if (!isFirst && !id.equals(transfer.get())) {
                throw new UnavailableException("another transfer of a snapshot has begun since");
            }
            String earlier = transfer.getAndSet(id);
            InstallSnapshotReplyProto reply = install(part);
            if (isFirst && !reply.getServerReply().getSuccess()) {
                // Ratis has refused the part, so no files were deleted.
                transfer.set(earlier);
            }
            return reply;
        }
    }

    private InstallSnapshotReplyProto install(InstallSnapshotRequestProto part) throws IOException {
        RaftGroupId group = groupOf(part.getServerRequest());
        // Ratis refuses the snapshot of a deposed leader, but would still go back to that leader's voters.
        boolean isDeposed =
                part.getLeaderTerm() < server.getDivision(group).getInfo().getCurrentTerm();
        InstallSnapshotReplyProto reply = server.installSnapshot(
                isDeposed
                        ? part.toBuilder()
                                .clearLastRaftConfigurationLogEntryProto()
                                .build()
                        : part);
        if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
            return reply;
        }
        Path groupDirectory = RaftNode.groupDirectory(context.root(), group.getUuid());
        if (part.getSnapshotChunk().getRequestIndex() == 0) {
            UnfinishedFiles.deleteOtherTransfers(
                    groupDirectory, part.getSnapshotChunk().getRequestId());
        }
        if (part.getSnapshotChunk().getDone()) {
            Directories.sync(groupDirectory);
            startedGroup(part.getServerRequest()).appends.snapshotInstalled();
        }
        return reply;
    }
}
