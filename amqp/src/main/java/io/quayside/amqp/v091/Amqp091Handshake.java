package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.SaslAuthenticator;
import io.quayside.amqp.transport.SaslCredentials;
import io.quayside.amqp.transport.ServerProperties;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.Principal;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.message.Value;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.mapping.Protocols;
import io.quayside.mapping.amqp091.FieldTables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens an AMQP 0-9-1 connection: connection.start, connection.tune and connection.open. */
final class Amqp091Handshake {
    static final int MIN_FRAME_MAX = 4096;
    static final int FRAME_MAX = 131_072;

    /** The frame size limit before connection.tune-ok. */
    static final int INITIAL_FRAME_MAX = 8192;

    private static final int CHANNEL_MAX = 2047;
    private static final int HEARTBEAT_SECONDS = 60;
    private static final List<String> CAPABILITIES = List.of(
            "authentication_failure_close",
            "basic.nack",
            "connection.blocked",
            "consumer_cancel_notify",
            "consumer_priorities",
            "direct_reply_to",
            "exchange_exchange_bindings",
            "per_consumer_qos",
            "publisher_confirms");

    private final AmqpSocket socket;
    private final FrameWriter out;
    private final Broker broker;

    private final BiConsumer<Amqp091Exception, AmqpMethod> fail;

    /** The next method that the client must send. Null while a password is being checked. */
    private @Nullable AmqpMethod expected = AmqpMethod.CONNECTION_START_OK;

    private Map<String, Value> properties = Map.of();
    private Map<String, Value> capabilities = Map.of();
    private String mechanism = "";
    private @Nullable Login login;
    private int channelMax;
    private int frameMax;
    private int heartbeatSeconds;

    /** The outcome of the handshake. */
    record Negotiated(
            Login login,
            Principal principal,
            LocalVhost vhost,
            int channelMax,
            int frameMax,
            int heartbeatSeconds,
            Map<String, Value> clientCapabilities,
            ConnectionInfo info) {
        boolean hasClientCapability(String capability) {
            return new Value.Bool(true).equals(clientCapabilities.get(capability));
        }
    }

    Amqp091Handshake(AmqpSocket socket, FrameWriter out, Broker broker, BiConsumer<Amqp091Exception, AmqpMethod> fail) {
        this.fail = fail;
        this.socket = socket;
        this.out = out;
        this.broker = broker;
    }

    void start(ServerProperties serverProperties) {
        Map<String, Value> own = new TreeMap<>();
        serverProperties.asMap().forEach((name, value) -> own.put(name, Value.of(value)));
        own.put(
                "capabilities",
                new Value.Table(
                        CAPABILITIES.stream().collect(Collectors.toMap(name -> name, name -> new Value.Bool(true)))));
        out.method(0, AmqpMethod.CONNECTION_START)
                .octet(0)
                .octet(9)
                .table(own)
                .longString("PLAIN AMQPLAIN ANONYMOUS"
                        + (socket.origin().certifiedName().isPresent() ? " EXTERNAL" : ""))
                .longString("en_US")
                .end();
    }

    /**
     * Handles the next handshake method. Returns the outcome after connection.open, unless the connection is being
     * forwarded to another node, which then replaces {@code protocolHandler}.
     */
    Optional<Negotiated> next(AmqpMethod method, MethodReader arguments, ChannelHandler protocolHandler) {
        if (method != expected) {
            throw new Amqp091Exception(
                    ReplyCode.COMMAND_INVALID,
                    expected == null ? "the login has not been answered yet" : "expected '" + expected.label() + "'");
        }
        if (method == AmqpMethod.CONNECTION_START_OK) {
            logIn(arguments);
        } else if (method == AmqpMethod.CONNECTION_TUNE_OK) {
            tune(arguments);
        } else {
            return open(arguments.shortString(), protocolHandler);
        }
        return Optional.empty();
    }

    /**
     * A client without the capability authentication_failure_close expects a refused login to just close the socket.
     */
    boolean mustCloseSilently(Amqp091Exception error) {
        return error.code == ReplyCode.ACCESS_REFUSED && !capabilities.containsKey("authentication_failure_close");
    }

    private void logIn(MethodReader arguments) {
        properties = arguments.table();
        if (properties.get("capabilities") instanceof Value.Table table) {
            capabilities = table.fields();
        }
        mechanism = arguments.shortString();
        byte[] response = arguments.longString();
        SaslAuthenticator authenticator = authenticator();
        CompletableFuture<Login> verdict = authenticator.asForwarded().orElseGet(() -> switch (mechanism) {
            case "PLAIN" -> authenticator.byPassword(SaslCredentials.parsePlain(response));
            case "AMQPLAIN" -> authenticator.byPassword(amqPlain(response));
            case "ANONYMOUS" -> authenticator.anonymously();
            case "EXTERNAL" -> authenticator.byCertificate();
            default ->
                throw new Amqp091Exception(
                        ReplyCode.COMMAND_INVALID, "unknown authentication mechanism '" + mechanism + "'");
        });
        expected = null;
        socket.afterLogin(verdict, this::sendTune, this::refuseLogin);
    }

    SaslAuthenticator authenticator() {
        return new SaslAuthenticator(broker, socket, Protocols.AMQP_0_9_1);
    }

    private Amqp091Exception refusedVhost(String why) {
        authenticator().recordRefusal(requireNonNull(login).name(), why);
        return new Amqp091Exception(ReplyCode.NOT_ALLOWED, why);
    }

    private void refuseLogin(LoginRefusedException refusal) {
        fail.accept(
                new Amqp091Exception(
                        ReplyCode.ACCESS_REFUSED,
                        "Login was refused using authentication mechanism " + mechanism + ". "
                                + refusal.reasonForClient()
                                        .map(reason -> "Reason: " + reason + ".")
                                        .orElse(
                                                "The user or password is wrong, or the user may connect from the server's own machine only.")),
                AmqpMethod.CONNECTION_START_OK);
    }

    private void sendTune(Login known) {
        login = known;
        out.method(0, AmqpMethod.CONNECTION_TUNE)
                .uint16(CHANNEL_MAX)
                .uint32(FRAME_MAX)
                .uint16(HEARTBEAT_SECONDS)
                .end();
        out.flush();
        expected = AmqpMethod.CONNECTION_TUNE_OK;
    }

    /** An AMQPLAIN response is a field table without its length prefix. */
    private static Optional<SaslCredentials> amqPlain(byte[] response) {
        Map<String, Value> table =
                FieldTables.read(Unpooled.buffer().writeInt(response.length).writeBytes(response));
        return table.get("LOGIN") instanceof Value.Text name && table.get("PASSWORD") instanceof Value.Text password
                ? Optional.of(new SaslCredentials(name.value(), password.value()))
                : Optional.empty();
    }

    private void tune(MethodReader arguments) {
        channelMax = negotiate("channel_max", arguments.uint16(), 1, CHANNEL_MAX);
        frameMax = negotiate("frame_max", arguments.uint32(), MIN_FRAME_MAX, FRAME_MAX);
        heartbeatSeconds = arguments.uint16();
        expected = AmqpMethod.CONNECTION_OPEN;
    }

    /** A client that asks for 0 sets no limit of its own, and gets the server's. */
    private static int negotiate(String name, long asked, int least, int most) {
        if (asked != 0 && (asked < least || asked > most)) {
            String bound = asked < least
                    ? "lower than the minimum allowed value (" + least
                    : "higher than the maximum allowed value (" + most;
            throw new Amqp091Exception(
                    ReplyCode.NOT_ALLOWED, "negotiated " + name + " = " + asked + " is " + bound + ")");
        }
        return asked == 0 ? most : (int) asked;
    }

    private Optional<Negotiated> open(String vhostName, ChannelHandler protocolHandler) {
        out.flush();
        socket.onVhostNamed();
        if (!broker.hasVhost(vhostName)) {
            throw refusedVhost("vhost " + vhostName + " not found");
        }
        Principal principal = requireNonNull(login).principal(vhostName);
        principal
                .refusalReason()
                .or(() -> socket.permit().admit(principal.user(), vhostName))
                .ifPresent(why -> {
                    throw refusedVhost(why);
                });
        broker.damageOf(vhostName).ifPresent(damage -> {
            throw new Amqp091Exception(ReplyCode.NOT_ALLOWED, damage.summary());
        });
        Optional<LocalVhost> here = broker.localVhost(vhostName);
        if (here.isEmpty()) {
            socket.forward(
                    vhostName,
                    login.identity(),
                    protocolHandler,
                    why -> fail.accept(
                            new Amqp091Exception(ReplyCode.CONNECTION_FORCED, why), AmqpMethod.CONNECTION_OPEN));
        }
        return here.map(vhost -> accept(vhost, principal));
    }

    private Negotiated accept(LocalVhost vhost, Principal principal) {
        socket.admitTenant(broker.tenants(), principal.user(), vhost.name()).ifPresent(why -> {
            throw refusedVhost(why);
        });
        out.method(0, AmqpMethod.CONNECTION_OPEN_OK).shortString("").end();
        return new Negotiated(
                requireNonNull(login),
                principal,
                vhost,
                channelMax,
                frameMax,
                heartbeatSeconds,
                capabilities,
                socket.origin()
                        .connectionInfo(
                                Protocols.AMQP_0_9_1,
                                broker.clock().millis(),
                                properties,
                                Map.of(
                                        "auth_mechanism",
                                        Value.of(mechanism),
                                        "channel_max",
                                        Value.of(channelMax),
                                        "frame_max",
                                        Value.of(frameMax),
                                        "timeout",
                                        Value.of(heartbeatSeconds))));
    }
}
