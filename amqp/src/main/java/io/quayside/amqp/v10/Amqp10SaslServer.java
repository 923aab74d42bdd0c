package io.quayside.amqp.v10;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.SaslAuthenticator;
import io.quayside.amqp.transport.SaslCredentials;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.amqp.v10.endpoint.FrameInput;
import io.quayside.amqp.v10.endpoint.FrameOutput;
import io.quayside.amqp.v10.endpoint.ProtocolViolation;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.mapping.Protocols;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.security.SaslCode;
import org.apache.qpid.proton.amqp.security.SaslInit;
import org.apache.qpid.proton.amqp.security.SaslMechanisms;
import org.apache.qpid.proton.amqp.security.SaslOutcome;

/** The start of a connection: its protocol headers, and the server's side of SASL between them. */
final class Amqp10SaslServer {

    private final SaslAuthenticator authenticator;
    private final AmqpSocket socket;
    private final FrameOutput out;
    private final Runnable resume;
    private Optional<Login> user;
    private String mechanism = "";
    private Stage stage = Stage.FIRST_HEADER;

    enum Stage {
        FIRST_HEADER,
        INIT,
        CHECKING,
        SECOND_HEADER,
        DONE,
        FAILED
    }

    /** @param resume continues the connection after a password check that completed asynchronously */
    Amqp10SaslServer(Broker broker, AmqpSocket socket, FrameOutput out, Runnable resume) {
        this.resume = resume;
        this.authenticator = new SaslAuthenticator(broker, socket, Protocols.AMQP_1_0);
        this.socket = socket;
        this.out = out;
        this.user = broker.authenticator().anonymousLogin();
    }

    Stage stage() {
        return stage;
    }

    /** Takes the next header or frame. Returns false if there is none, or if the login cannot take one now. */
    boolean read(FrameInput in) {
        if (stage == Stage.INIT) {
            FrameInput.Frame frame = in.nextFrame();
            if (frame != null) {
                check(frame);
            }
            return frame != null;
        }
        OptionalLong header =
                stage == Stage.FIRST_HEADER || stage == Stage.SECOND_HEADER ? in.nextHeader() : OptionalLong.empty();
        header.ifPresent(this::answer);
        return header.isPresent();
    }

    private void answer(long header) {
        if (header == FrameInput.SASL_HEADER && stage == Stage.FIRST_HEADER) {
            out.writeHeader(FrameInput.SASL_HEADER);
            SaslMechanisms offer = new SaslMechanisms();
            offer.setSaslServerMechanisms(Stream.of(
                            socket.origin().certifiedName().map(name -> "EXTERNAL"),
                            Optional.of("PLAIN"),
                            Optional.of("ANONYMOUS"))
                    .flatMap(Optional::stream)
                    .map(Symbol::valueOf)
                    .toArray(Symbol[]::new));
            out.writeSasl(offer);
            stage = Stage.INIT;
        } else {
            out.writeHeader(FrameInput.AMQP_HEADER);
            stage = header == FrameInput.AMQP_HEADER ? Stage.DONE : Stage.FAILED;
        }
    }

    Optional<Login> user() {
        return user;
    }

    String mechanism() {
        return mechanism;
    }

    /** For a client that has logged in, and is not let into its vhost. */
    void recordRefusal(String reason) {
        authenticator.recordRefusal(user.map(Login::name).orElse(""), reason);
    }

    /** Call this once the client has opened its connection. */
    TokenRenewal watchExpiry(String vhost, Consumer<String> close) {
        return new TokenRenewal(authenticator, user.orElseThrow(), vhost, close);
    }

    private void check(FrameInput.Frame frame) {
        if (!frame.isSasl() || !(frame.performative() instanceof SaslInit init)) {
            throw ProtocolViolation.framing("the first frame of SASL must be an init");
        }
        stage = Stage.CHECKING;
        mechanism = init.getMechanism().toString();
        byte[] response = init.getInitialResponse() == null
                ? new byte[0]
                : ByteBufUtil.getBytes(
                        Unpooled.wrappedBuffer(init.getInitialResponse().asByteBuffer()));
        CompletableFuture<Login> verdict = authenticator
                .asForwarded()
                .orElseGet(() -> user.map(CompletableFuture::completedFuture).orElseGet(() -> authenticate(response)));
        socket.afterLogin(
                verdict,
                login -> complete(Optional.of(login), SaslCode.OK),
                refusal -> complete(Optional.empty(), codeOf(refusal)));
    }

    private CompletableFuture<Login> authenticate(byte[] response) {
        return switch (mechanism) {
            case "PLAIN" -> authenticator.byPassword(SaslCredentials.parsePlain(response));
            case "EXTERNAL" -> authenticator.byCertificate();
            case "ANONYMOUS" -> authenticator.anonymously();
            default -> authenticator.refuse("", "the SASL mechanism is not offered");
        };
    }

    /** A client that reconnects by itself gives up on wrong credentials, but tries again after a temporary failure. */
    private static SaslCode codeOf(LoginRefusedException refusal) {
        return refusal.kind() == LoginRefusedException.Kind.UNAVAILABLE ? SaslCode.SYS_TEMP : SaslCode.AUTH;
    }

    private void complete(Optional<Login> known, SaslCode code) {
        user = known;
        stage = user.isPresent() ? Stage.SECOND_HEADER : Stage.FAILED;
        if (user.isPresent()) {
            socket.cancelLoginTimeout();
        }
        SaslOutcome outcome = new SaslOutcome();
        outcome.setCode(code);
        out.writeSasl(outcome);
        socket.executor().execute(resume);
    }
}
