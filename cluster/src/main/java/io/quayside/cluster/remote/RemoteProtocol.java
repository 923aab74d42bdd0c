package io.quayside.cluster.remote;

import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The messages between a node that uses a vhost and the node that leads it. */
public final class RemoteProtocol {
    public static final WireSchema SCHEMA = new WireSchema()
            .include(ApiSchema.create())
            .rpc(40, Administer.class, "1:vhost 2:request")
            .rpc(41, Connect.class, "1:vhost 2:user 3:isBridge")
            .record(Identity.class, "1:user 2:grant")
            .record(Grant.class, "1:source 2:scopes 3:expiresAt")
            .enumeration(Grant.Source.class, "1:TOKEN 2:DIRECTORY")
            .rpc(42, TakeSnapshot.class, "1:vhost")
            .rpc(43, ReadSnapshot.class, "1:file 2:position 3:length")
            .record(Commands.class, "1:commands 2:writtenBytes 3:isFailing")
            .variant(Command.class, 1, OpenSession.class, "1:afterRefusal")
            .enumeration(Session.AfterRefusal.class, "1:CONTINUE 2:ABORT_TRANSACTION 3:CLOSE")
            .variant(Command.class, 2, Ask.class, "1:session 2:call 3:request 4:granted")
            .variant(Command.class, 3, Close.class, "")
            .record(Events.class, "1:events 2:deliveredBytes")
            .variant(Event.class, 1, Answered.class, "1:call 2:answer")
            .variant(Event.class, 2, Refused.class, "1:call 2:refusal")
            .variant(Event.class, 3, Delivered.class, "1:call 2:delivery")
            .variant(Event.class, 4, ConsumerEnded.class, "1:call 2:refusal")
            .variant(Event.class, 5, Overdue.class, "1:session 2:timeoutMillis")
            .variant(Event.class, 6, Stopped.class, "1:reason");

    private RemoteProtocol() {}

    /**
     * A request that the server makes for itself, over the shared link. Answered with that request's encoded answer.
     */
    record Administer(String vhost, Request<?> request) implements RpcRequest<byte[]> {}

    /**
     * Turns the link into a connection, on which {@link Commands} go to the leader and {@link Events} come back.
     *
     * @param user null for the server itself
     */
    record Connect(String vhost, @Nullable Identity user, boolean isBridge) implements RpcRequest<Boolean> {}

    /** Takes a snapshot that lasts as long as the link, and answers with the sizes of its files. */
    record TakeSnapshot(String vhost) implements RpcRequest<Map<String, Long>> {}

    record ReadSnapshot(String file, long position, int length) implements RpcRequest<byte[]> {}

    /**
     * @param writtenBytes the bytes of deliveries that the client has handled since its last frame, which makes room
     *     for more
     */
    public record Commands(List<Command> commands, long writtenBytes, boolean isFailing) {}

    sealed interface Command {}

    /** Both ends number sessions from 1, in the order in which they are opened. */
    record OpenSession(Session.AfterRefusal afterRefusal) implements Command {}

    /** @param call identifies the request's answer, and the deliveries of a consumer that it starts */
    record Ask(long session, long call, Request<?> request, Set<Resource> granted) implements Command {}

    /**
     * Asks the leader to close the link. If this end closed it, a reset could discard commands that the leader has not read.
     */
    record Close() implements Command {}

    /**
     * @param deliveredBytes the bytes that these deliveries take of the connection's window, until they are reported as
     *     written
     */
    public record Events(List<Event> events, long deliveredBytes) {}

    sealed interface Event {}

    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    record Answered(long call, byte[] answer) implements Event {}

    record Refused(long call, Refusal refusal) implements Event {}

    record Delivered(long call, Delivery delivery) implements Event {}

    /** @param refusal null if the consumer's queue was deleted */
    record ConsumerEnded(long call, @Nullable Refusal refusal) implements Event {}

    record Overdue(long session, long timeoutMillis) implements Event {}

    record Stopped(String reason) implements Event {}
}
