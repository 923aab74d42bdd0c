package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.LargeMessageReservation;
import io.quayside.amqp.transport.ServerProperties;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.amqp.v10.Amqp10SaslServer.Stage;
import io.quayside.amqp.v10.endpoint.ConnectionEndpoint;
import io.quayside.amqp.v10.endpoint.FrameInput;
import io.quayside.amqp.v10.endpoint.FrameOutput;
import io.quayside.amqp.v10.endpoint.LinkEndpoint;
import io.quayside.amqp.v10.endpoint.ProtocolViolation;
import io.quayside.amqp.v10.endpoint.SessionEndpoint;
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
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.ConnectionError;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.amqp.transport.Open;
import org.jspecify.annotations.Nullable;

/** One AMQP 1.0 connection. Passes the socket's frames to its endpoint, and does what the endpoint reports. */
public final class Amqp10Connection extends ChannelInboundHandlerAdapter
        implements VhostConnection.Listener, ConnectionEndpoint.Listener {
    private static final int IDLE_MILLIS = 120_000;
    private static final int TICKS_PER_TIMEOUT = 4;
    private static final int SHORTEST_HEARTBEAT_MILLIS = 50;

    private final AmqpSocket socket;
    private final Broker broker;
    private final ServerProperties serverProperties;
    private final FrameInput in = new FrameInput();
    private final FrameOutput out;
    private final ConnectionEndpoint endpoint;
    private final Amqp10SaslServer login;

    /** Null until the client's open frame has been accepted. */
    private @Nullable ConnectionLinks links;

    private boolean isRabbitMqJavaClient;

    private @Nullable LargeMessageReservation reservation;

    /** For how long the server has been reading, and nothing has come. */
    private long silentMillis;

    /** True while the core checks the client id, or another node is being found. Later frames wait meanwhile. */
    private boolean opening;

    private boolean finished;

    public Amqp10Connection(AmqpSocket socket, Broker broker, ServerProperties serverProperties) {
        this.socket = socket;
        this.broker = broker;
        this.serverProperties = serverProperties;
        socket.permit().charge(MemoryCost.ENDPOINT);
        this.out = new FrameOutput(socket);
        this.endpoint = new ConnectionEndpoint(out, this);
        this.login = new Amqp10SaslServer(broker, socket, out, this::resume);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        silentMillis = 0;
        in.add((ByteBuf) input);
        resume();
    }

    /** Handles the frames that have arrived. Those behind a login or an open wait until it has been answered. */
    private void resume() {
        try {
            while (!finished && !opening && readNext()) {}
        } catch (ProtocolViolation violation) {
            fail(violation.toCondition());
        }
        if (finished) {
            in.release();
        }
        int unreadBytes = in.compact();
        if (reservation != null && !finished) {
            socket.permit().setBufferedInput(unreadBytes + endpoint.incompleteBytes());
            reservation.checkSize(bytesToReserve()).ifPresent(why -> fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why));
        }
        flush();
    }

    private boolean readNext() {
        if (login.stage() != Stage.DONE) {
            return login.read(in);
        }
        FrameInput.Frame frame = in.nextFrame();
        if (frame != null) {
            endpoint.receive(frame);
        }
        return frame != null;
    }

    @Override
    public void begun(SessionEndpoint session) {
        if (hasRoom(socket.permit().acquire(MemoryCost.SESSION, 1).or(socket.tenant()::openChannel))) {
            session.begin();
        }
    }

    @Override
    public void attached(LinkEndpoint link, int frameBytes) {
        try {
            requireNonNull(links).attach(link, frameBytes);
        } catch (Amqp10Exception fault) {
            fail(fault.toCondition());
        }
    }

    @Override
    public void transferred() {
        requireNonNull(reservation).recordProgress();
    }

    @Override
    public void detached(LinkEndpoint link, boolean closed) {
        requireNonNull(links).detach(link, closed);
    }

    @Override
    public void ended(SessionEndpoint session) {
        requireNonNull(links).endAll(link -> link.session().equals(session), () -> {
            socket.permit().release(MemoryCost.SESSION, 1);
            socket.tenant().closeChannel();
            session.end(null);
        });
    }

    @Override
    public void closed() {
        requireNonNull(links).endAll(link -> true, () -> endpoint.close(null));
    }

    private boolean hasRoom(Optional<String> objection) {
        objection.ifPresent(why -> fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why));
        return objection.isEmpty();
    }

    @Override
    public void opened(Open open, int frameBytes) {
        OpenHandshake openHandshake = new OpenHandshake(open);
        isRabbitMqJavaClient = openHandshake.isRabbitMqJavaClient();
        out.flush();
        socket.onVhostNamed();
        String name = openHandshake.vhost();
        Optional<LocalVhost> vhost = broker.localVhost(name);
        Optional<Principal> principal = login.user().map(user -> user.principal(name));
        Optional<String> objection = principal.flatMap(Principal::refusalReason);
        long heartbeatMillis = openHandshake.idleTimeoutMillis();
        if (principal.isEmpty()) {
            refuse(AmqpError.UNAUTHORIZED_ACCESS, "log in with SASL first");
        } else if (!broker.hasVhost(name)) {
            refuse(AmqpError.NOT_FOUND, "vhost " + name + " not found");
        } else if (objection.isPresent()) {
            // That client takes an unauthorized-access for an error of no particular kind.
            refuse(isRabbitMqJavaClient ? AmqpError.NOT_ALLOWED : AmqpError.UNAUTHORIZED_ACCESS, objection.get());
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
        } else if (hasRoom(
                        socket.permit().acquire(MemoryCost.LINK, frameBytes / ConnectionLinks.FRAME_BYTES_PER_WEIGHT))
                && hasRoom(socket.admitTenant(broker.tenants(), principal.get().user(), name))) {
            socket.onOpened();
            VhostConnection client =
                    vhost.get().connect(principal.get(), connectionInfo(openHandshake), socket.executor(), this);
            TokenRenewal renewal = login.watchExpiry(name, this::closeForToken);
            links = new ConnectionLinks(
                    broker,
                    login.user().orElseThrow(),
                    openHandshake.profile(),
                    renewal,
                    vhost.get(),
                    client,
                    socket,
                    this::flush);
            if (isRabbitMqJavaClient) {
                links.noteRabbitMqClient();
            }
            reservation = new LargeMessageReservation(socket, client, this::flush, why -> {
                fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, why);
                flush();
            });
            claimClientId(client, openHandshake);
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

    private ConnectionInfo connectionInfo(OpenHandshake openHandshake) {
        return socket.origin()
                .connectionInfo(
                        Protocols.AMQP_1_0,
                        broker.clock().millis(),
                        openHandshake.clientProperties(),
                        Map.of(
                                "auth_mechanism",
                                Value.of(login.mechanism()),
                                "frame_max",
                                Value.of(FrameInput.MAX_FRAME_BYTES),
                                "timeout",
                                Value.of(IDLE_MILLIS / 1000)));
    }

    private void claimClientId(VhostConnection client, OpenHandshake openHandshake) {
        opening = true;
        client.openSession(AfterRefusal.CONTINUE, timeoutMillis -> {})
                .ask(
                        openHandshake.clientIdRequest(),
                        Reply.of(
                                done -> answerOpen(openHandshake),
                                refusal -> fail(Amqp10Exception.invalid("container-id", refusal.text())
                                        .toCondition())));
    }

    private void answerOpen(OpenHandshake openHandshake) {
        endpoint.open(OpenHandshake.acceptance(
                serverProperties, NodeNames.serving(broker, openHandshake.vhost()), IDLE_MILLIS));
        long clientsMillis = openHandshake.idleTimeoutMillis();
        tickEvery(
                Math.min(IDLE_MILLIS, clientsMillis == 0 ? IDLE_MILLIS : clientsMillis) / TICKS_PER_TIMEOUT,
                clientsMillis > 0);
        opening = false;
        socket.executor().execute(this::resume);
    }

    private void tickEvery(long millis, boolean sendsHeartbeats) {
        socket.runAfter(Duration.ofMillis(millis), () -> {
            // A client that the server is not reading must not be timed out as idle.
            silentMillis = socket.isReading() ? silentMillis + millis : 0;
            if (silentMillis > IDLE_MILLIS) {
                fail(AmqpError.RESOURCE_LIMIT_EXCEEDED, "nothing has come for " + IDLE_MILLIS / 1000 + " s");
            } else if (sendsHeartbeats) {
                endpoint.keepAlive();
            }
            flush();
            if (!finished) {
                tickEvery(millis, sendsHeartbeats);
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
        if (login.stage() != Stage.DONE) {
            return;
        }
        // RabbitMQ's Java client takes any open for a success, and would never report why it has been refused.
        if (!endpoint.isOpenSent() && !(links == null && isRabbitMqJavaClient)) {
            endpoint.open(OpenHandshake.refusal());
        }
        endpoint.close(error);
    }

    /** Writes the frames so far, and sends the core the requests so far. */
    private void flush() {
        if (socket.isForwarding()) {
            return;
        }
        boolean isOver = finished || endpoint.isCloseSent() || login.stage() == Stage.FAILED;
        if (isOver) {
            // Disconnect before writing, so that the client id is free when the client sees the close.
            disconnect();
        } else if (links != null) {
            links.checkWindows();
        }
        endpoint.flush();
        if (isOver) {
            socket.close();
        } else if (links != null) {
            links.connection.flush();
            updateReading(links);
        } else {
            socket.setReading(login.stage() != Stage.CHECKING, 0);
        }
    }

    private void updateReading(ConnectionLinks open) {
        open.connection.setHeldBytes(endpoint.queuedBytes());
        open.connection.setWritable(socket.isWritable());
        socket.setReading(
                requireNonNull(reservation).tryReserve(bytesToReserve()) && open.wantsInput() && !opening,
                open.connection.unwrittenBytes());
    }

    /** A transfer does not announce its size, so a large message reserves the maximum message size. */
    private long bytesToReserve() {
        long received = endpoint.incompleteBytes();
        return received <= LargeMessageReservation.UNRESERVED_BYTES
                ? 0
                : (received / broker.maxBodyBytes() + 1) * broker.maxBodyBytes();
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
        if (cause instanceof ProtocolViolation violation) {
            fail(violation.toCondition());
            flush();
        } else {
            socket.fail(cause);
        }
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
    public void handlerRemoved(ChannelHandlerContext context) {
        finished = true;
        in.release();
        out.flush();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        socket.fail(cause);
    }
}
