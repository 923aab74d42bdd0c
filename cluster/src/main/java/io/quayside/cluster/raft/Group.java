package io.quayside.cluster.raft;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** The requests that this node makes of Ratis about one group. */
final class Group {
    private final Supplier<RaftServer> server;
    private final RaftGroupId id;
    private final ClientId client = ClientId.randomId();

    private volatile RaftServer.@Nullable Division division;

    record Follower(String node, long silentMillis, long matchIndex) {}

    Group(Supplier<RaftServer> server, RaftGroupId id) {
        this.server = server;
        this.id = id;
    }

    String self() {
        return server.get().getId().toString();
    }

    /** Ratis has started it. */
    void started() throws IOException {
        division = server.get().getDivision(id);
    }

    Optional<RaftServer.Division> division() {
        return Optional.ofNullable(division);
    }

    /** None unless this node leads. */
    List<Follower> followers() {
        RaftServer.Division present = division;
        if (present == null) {
            return List.of();
        }
        List<ServerRpcProto> contacts =
                present.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] matches = present.getInfo().getFollowerMatchIndices();
        // Both are in the order of the leader's senders, unless those have just changed.
        return matches == null || matches.length != contacts.size()
                ? List.of()
                : IntStream.range(0, matches.length)
                        .mapToObj(i -> new Follower(
                                contacts.get(i).getId().getId().toStringUtf8(),
                                contacts.get(i).getLastRpcElapsedTimeMs(),
                                matches[i]))
                        .toList();
    }

    /** It returns once the entry has its place in the log, or has been refused. */
    CompletableFuture<Void> append(ByteString entry) {
        return succeed(() -> server.get()
                .submitClientRequestAsync(RaftClientRequest.newBuilder()
                        .setClientId(client)
                        .setServerId(server.get().getId())
                        .setGroupId(id)
                        .setCallId(CallId.getAndIncrement())
                        .setMessage(Message.valueOf(entry))
                        .setType(RaftClientRequest.writeRequestType())
                        .build()));
    }

    CompletableFuture<Void> setVoters(Collection<String> voters) {
        return succeed(() -> server.get()
                .setConfigurationAsync(new SetConfigurationRequest(
                        client, server.get().getId(), id, CallId.getAndIncrement(), peers(voters))));
    }

    /** @param heir null to step down */
    CompletableFuture<Void> transfer(@Nullable String heir, long millis) {
        return succeed(() -> server.get()
                .transferLeadershipAsync(new TransferLeadershipRequest(
                        client,
                        server.get().getId(),
                        id,
                        CallId.getAndIncrement(),
                        heir == null ? null : RaftPeerId.valueOf(heir),
                        millis)));
    }

    CompletableFuture<Void> create(List<String> voters) {
        return succeed(() -> server.get()
                .groupManagementAsync(GroupManagementRequest.newAdd(
                        client,
                        server.get().getId(),
                        CallId.getAndIncrement(),
                        RaftGroup.valueOf(id, peers(voters)),
                        false)));
    }

    /** Its files stay. */
    CompletableFuture<Void> remove() {
        return succeed(() -> server.get()
                .groupManagementAsync(GroupManagementRequest.newRemove(
                        client, server.get().getId(), CallId.getAndIncrement(), id, false, false)));
    }

    private static List<RaftPeer> peers(Collection<String> names) {
        return names.stream()
                .map(name -> RaftPeer.newBuilder().setId(name).build())
                .toList();
    }

    private interface Call {
        CompletableFuture<RaftClientReply> start() throws IOException;
    }

    /** Ratis fails in three ways: it throws, its future fails, or its reply says so. */
    private static CompletableFuture<Void> succeed(Call call) {
        try {
            return call.start().thenAccept(reply -> {
                if (!reply.isSuccess()) {
                    throw new CompletionException(reply.getException());
                }
            });
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
