package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.LargeMessageReservation;
import io.quayside.amqp.transport.ServerProperties;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.core.Broker;
import io.quayside.core.access.Principal;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Session.AfterRefusal;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.message.Value;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.Damage;
import io.quayside.mapping.Protocols;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.MemoryCost;
import io.quayside.net.NodeNames;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.ConnectionError;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.engine.Collector;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Session;
import org.jspecify.annotations.Nullable;

/** One AMQP 1.0 connection. Moves bytes between the socket and Proton-J's engine, and handles the engine's events. */
public final class Amqp10Connection extends ChannelInboundHandlerAdapter implements VhostConnection.Listener {

    private static final int FRAME_BYTES = 32 * 1024;
    private static final int CHANNEL_MAX = 2047;
    private static final int IDLE_MILLIS = 120_000;
    private static final int SHORTEST_HEARTBEAT_MILLIS = 50;

    private final AmqpSocket socket;
    private final Broker broker;
    private final ServerProperties serverProperties;
    private final ServerTransport transport = new ServerTransport();
    private final Connection connection = Connection.Factory.create();
    private final OpenHandshake openHandshake = new OpenHandshake(connection);
    private final Collector events = Collector.Factory.create();
    private final Set<Session> sessions = new HashSet<>();
    private final Amqp10SaslServer login;

    /** Null until the client's open frame has been accepted. */
    private @Nullable ConnectionLinks links;

    private @Nullable LargeMessageReservation reservation;
    private boolean readAtLastTick = true;

    /** True while the core checks the client id, or another node is being found. Later frames wait meanwhile. */
    private boolean opening;

    private boolean finished;

    public Amqp10Connection(AmqpSocket socket, Broker broker, ServerProperties serverProperties) {
        this.socket = socket;
        this.broker = broker;
        this.serverProperties = serverProperties;
        socket.permit().charge(MemoryCost.ENGINE);
        transport.setMaxFrameSize(FRAME_BYTES);
        transport.setOutboundFrameSizeLimit(FRAME_BYTES);
        transport.setChannelMax(CHANNEL_MAX);
        transport.setIdleTimeout(IDLE_MILLIS);
        transport.setEmitFlowEventOnSend(false);
        this.login = new Amqp10SaslServer(transport, broker, socket, this::resume);
        connection.setContainer("quayside");
        connection.collect(events);
        transport.bind(connection);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        ByteBuf bytes = (ByteBuf) input;
        try {
            while (bytes.isReadable()
                    && !finished
                    && !socket.isForwarding()
                    && !login.hasFailed()
                    && transport.capacity() > 0) {
                ByteBuffer tail = transport.tail();
                tail.put(bytes.readSlice(Math.min(tail.remaining(), bytes.readableBytes()))
                        .nioBuffer());
                process();
                handleEvents();
            }
        } finally {
            bytes.release();
        }
        if (reservation != null && !finished) {
            socket.permit().setBufferedInput(incompleteBytes());
            reservation.checkSize(bytesToReserve()).ifPresent(why -> fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why));
        }
        flush();
    }

    /** Processes the frames that the client sent behind its login, which are waiting in the engine. */
    private void resume() {
        if (!finished && !login.hasFailed()) {
            writePending();
            process();
            handleEvents();
        }
        flush();
    }

    private void process() {
        try {
            transport.process();
        } catch (RuntimeException e) {
            // The engine throws many kinds of exception for bad frames. Its condition, if set, has the first cause.
            ErrorCondition noted = transport.getCondition();
            fail(
                    ConnectionError.FRAMING_ERROR,
                    "a frame cannot be processed: "
                            + (noted == null || noted.getDescription() == null ? e : noted.getDescription()));
        }
    }

    private void handleEvents() {
        for (Event event = events.peek(); event != null && !opening; event = events.peek()) {
            if (!finished && links == null && event.getType() == Event.Type.CONNECTION_REMOTE_OPEN) {
                open();
            } else if (!finished && links != null) {
                handle(event, links);
            }
            events.pop();
        }
    }

    private void handle(Event event, ConnectionLinks open) {
        Session session = event.getSession();
        ServerLink end = event.getLink() == null ? null : open.serverLink(event.getLink());
        switch (event.getType()) {
            case DELIVERY -> {
                if (end instanceof InboundLink) {
                    requireNonNull(reservation).recordProgress();
                }
                if (end != null) {
                    end.updated(event.getDelivery());
                }
            }
            case LINK_FLOW -> {
                if (end instanceof OutboundLink outbound) {
                    outbound.creditChanged();
                }
                if (transport.takeEchoRequest(event.getLink()) && end != null) {
                    open.sendFlow(end, Map.of());
                }
            }
            case LINK_REMOTE_OPEN -> {
                try {
                    open.attach(event.getLink());
                } catch (Amqp10Exception fault) {
                    fail(fault.toCondition());
                }
            }
            case LINK_REMOTE_CLOSE -> open.detach(event.getLink(), true);
            case LINK_REMOTE_DETACH -> open.detach(event.getLink(), false);
            case SESSION_REMOTE_OPEN -> {
                if (hasRoom(socket.permit().acquire(MemoryCost.SESSION, 1).or(socket.tenant()::openChannel))) {
                    sessions.add(session);
                    session.open();
                }
            }
            case SESSION_REMOTE_CLOSE ->
                open.endAll(link -> link.getSession().equals(session), false, () -> {
                    sessions.remove(session);
                    socket.permit().release(MemoryCost.SESSION, 1);
                    socket.tenant().closeChannel();
                    session.close();
                    session.free();
                });
            case CONNECTION_REMOTE_CLOSE -> open.endAll(link -> true, false, connection::close);
            default -> {}
        }
    }

    private boolean hasRoom(Optional<String> objection) {
        objection.ifPresent(why -> fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why));
        return objection.isEmpty();
    }

    private void open() {
        writePending();
        socket.onVhostNamed();
        String name = openHandshake.vhost();
        Optional<LocalVhost> vhost = broker.localVhost(name);
        Optional<Principal> principal = login.user().map(user -> user.principal(name));
        Optional<String> objection = principal.flatMap(Principal::refusalReason);
        int heartbeatMillis = transport.getRemoteIdleTimeout();
        if (principal.isEmpty()) {
            refuse(AmqpError.UNAUTHORIZED_ACCESS, "log in with SASL first");
        } else if (!broker.hasVhost(name)) {
            refuse(AmqpError.NOT_FOUND, "vhost " + name + " not found");
        } else if (objection.isPresent()) {
            // That client takes an unauthorized-access for an error of no particular kind.
            refuse(
                    openHandshake.isRabbitMqJavaClient() ? AmqpError.NOT_ALLOWED : AmqpError.UNAUTHORIZED_ACCESS,
                    objection.get());
        } else if (broker.damageOf(name).isPresent()) {
            fail(
                    AmqpError.INTERNAL_ERROR,
                    broker.damageOf(name).map(Damage::summary).orElse(""));
        } else if (heartbeatMillis > 0 && heartbeatMillis < SHORTEST_HEARTBEAT_MILLIS) {
            fail(AmqpError.INVALID_FIELD, "idle-time-out is below " + SHORTEST_HEARTBEAT_MILLIS + " ms");
        } else if (!hasRoom(socket.permit().admit(principal.get().user(), name))) {
            return;
        } else if (vhost.isEmpty()) {
            opening = true;
            socket.forward(name, principal.get().identity(), this, why -> {
                fail(ConnectionError.CONNECTION_FORCED, why);
                flush();
            });
        } else if (hasRoom(socket.admitTenant(broker.tenants(), principal.get().user(), name))) {
            socket.onOpened();
            VhostConnection client = vhost.get().connect(principal.get(), connectionInfo(), socket.executor(), this);
            TokenRenewal renewal = login.watchExpiry(name, this::closeForToken);
            links = new ConnectionLinks(
                    broker, login.user().orElseThrow(), renewal, vhost.get(), client, socket, this::flush);
            if (openHandshake.isRabbitMqJavaClient()) {
                links.noteRabbitMqClient();
            }
            reservation = new LargeMessageReservation(socket, client, this::flush, why -> {
                fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why);
                flush();
            });
            claimClientId(client);
        }
    }

    /** Qpid JMS gives up after unauthorized-access, but reconnects with a new token after a forced close. */
    private void closeForToken(String why) {
        fail(
                requireNonNull(links).isRabbitMqClient()
                        ? AmqpError.UNAUTHORIZED_ACCESS
                        : ConnectionError.CONNECTION_FORCED,
                why);
        flush();
    }

    private void refuse(Symbol condition, String why) {
        login.recordRefusal(why);
        fail(condition, why);
    }

    private ConnectionInfo connectionInfo() {
        return socket.origin()
                .connectionInfo(
                        Protocols.AMQP_1_0,
                        broker.clock().millis(),
                        openHandshake.clientProperties(),
                        Map.of(
                                "auth_mechanism",
                                Value.of(login.mechanism()),
                                "frame_max",
                                Value.of(FRAME_BYTES),
                                "timeout",
                                Value.of(IDLE_MILLIS / 1000)));
    }

    private void claimClientId(VhostConnection client) {
        opening = true;
        client.openSession(AfterRefusal.CONTINUE, timeoutMillis -> {})
                .ask(
                        openHandshake.clientIdRequest(),
                        Reply.of(
                                done -> answerOpen(),
                                refusal -> fail(Amqp10Exception.invalid("container-id", refusal.text())
                                        .toCondition())));
    }

    private void answerOpen() {
        openHandshake.accept(serverProperties, NodeNames.serving(broker, openHandshake.vhost()));
        opening = false;
        handleEvents();
        tickAfter(0);
    }

    /** The engine sends heartbeats and detects an idle peer only when it is ticked. */
    private void tickAfter(long millis) {
        socket.runAfter(Duration.ofMillis(millis), () -> {
            long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
            // A client that the server is not reading must not be timed out as idle.
            transport.setIdleTimeout(readAtLastTick && socket.isReading() ? IDLE_MILLIS : 0);
            readAtLastTick = socket.isReading();
            long deadline = transport.tick(now);
            flush();
            if (!finished) {
                tickAfter(deadline == 0 ? IDLE_MILLIS / 4 : Math.max(1, deadline - now));
            }
        });
    }

    private void fail(Symbol condition, String description) {
        fail(new ErrorCondition(condition, description));
    }

    private void fail(ErrorCondition error) {
        if (!error.getCondition().equals(ConnectionError.CONNECTION_FORCED)) {
            socket.logClosing(error.getDescription());
        }
        finished = true;
        if (links == null && openHandshake.isRabbitMqJavaClient()) {
            transport.withholdOpen();
        }
        openHandshake.refuseIfUnanswered();
        connection.setCondition(error);
        connection.close();
    }

    /** Writes the engine's pending output, and sends the core the requests that the events produced. */
    private void flush() {
        if (socket.isForwarding()) {
            socket.flush();
            return;
        }
        if (connection.getLocalState() == EndpointState.CLOSED) {
            // Disconnect before writing, so that the client id is free when the client sees the close.
            disconnect();
        }
        writePending();
        if (links != null) {
            links.checkWindows();
            links.writeFlows(transport);
        }
        boolean outputEnded = writePending();
        socket.flush();
        handleEvents();
        if (finished || outputEnded || login.hasFailed() || connection.getLocalState() == EndpointState.CLOSED) {
            disconnect();
            socket.close();
        } else if (links != null) {
            links.connection.flush();
            updateReading(links);
        }
    }

    /** Returns true if the engine's output has ended for good. */
    private boolean writePending() {
        int pending;
        while ((pending = transport.pending()) > 0) {
            // Asking for the head may produce more output, so only the head itself knows its length.
            ByteBuffer head = transport.head().duplicate();
            int bytes = head.remaining();
            socket.write(socket.buffer(bytes).writeBytes(head));
            transport.pop(bytes);
        }
        return pending < 0;
    }

    private void updateReading(ConnectionLinks open) {
        open.connection.setHeldBytes(
                sessions.stream().mapToLong(Session::getOutgoingBytes).sum());
        open.connection.setWritable(socket.isWritable());
        socket.setReading(
                requireNonNull(reservation).tryReserve(bytesToReserve()) && open.wantsInput() && !opening,
                open.connection.unwrittenBytes());
    }

    /** A transfer does not announce its size, so a large message reserves the maximum message size. */
    private long bytesToReserve() {
        long received = incompleteBytes();
        return received <= LargeMessageReservation.UNRESERVED_BYTES
                ? 0
                : (received / broker.maxBodyBytes() + 1) * broker.maxBodyBytes();
    }

    private long incompleteBytes() {
        return sessions.stream().mapToLong(Session::getIncomingBytes).sum();
    }

    private void disconnect() {
        finished = true;
        if (links != null) {
            links.connection.close();
            socket.tenant().close();
        }
    }

    @Override
    public void afterResults() {
        requireNonNull(links).checkAlarm();
        flush();
    }

    @Override
    public void stopped(String reason) {
        fail(ConnectionError.CONNECTION_FORCED, reason);
    }

    @Override
    public void failed(Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (links != null) {
            updateReading(links);
            // Deferred, because this method may be called from inside a write.
            if (socket.isWritable()) {
                socket.executor().execute(this::flush);
            }
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ConnectionPermit.Eviction eviction) {
            stopped(eviction.reason());
            flush();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        disconnect();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        socket.fail(cause);
    }
}
