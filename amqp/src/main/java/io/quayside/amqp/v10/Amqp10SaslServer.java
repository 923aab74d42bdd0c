package io.quayside.amqp.v10;

import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.SaslAuthenticator;
import io.quayside.amqp.transport.SaslCredentials;
import io.quayside.amqp.transport.TokenRenewal;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.mapping.Protocols;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.SaslListener;
import org.apache.qpid.proton.engine.Transport;

/** The server's side of SASL. */
final class Amqp10SaslServer implements SaslListener {

    /** The specification's 512 bytes cannot hold a token. */
    private static final int MAX_FRAME_BYTES = 16 << 10;

    private final SaslAuthenticator authenticator;
    private final AmqpSocket socket;
    private final Runnable resume;
    private Optional<Login> user;
    private String mechanism = "";
    private boolean checking;
    private boolean failed;

    /** @param resume continues the connection after a password check that completed asynchronously */
    Amqp10SaslServer(Transport transport, Broker broker, AmqpSocket socket, Runnable resume) {
        this.resume = resume;
        this.authenticator = new SaslAuthenticator(broker, socket, Protocols.AMQP_1_0);
        this.socket = socket;
        this.user = broker.authenticator().anonymousLogin();
        transport.setInitialRemoteMaxFrameSize(MAX_FRAME_BYTES);
        Sasl sasl = transport.sasl();
        sasl.server();
        sasl.allowSkip(user.isPresent());
        sasl.setMechanisms(Stream.of(
                        socket.origin().certifiedName().map(name -> "EXTERNAL"),
                        Optional.of("PLAIN"),
                        Optional.of("ANONYMOUS"))
                .flatMap(Optional::stream)
                .toArray(String[]::new));
        sasl.setListener(this);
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

    boolean hasFailed() {
        return failed;
    }

    @Override
    public void onSaslInit(Sasl sasl, Transport transport) {
        byte[] response = new byte[sasl.pending()];
        sasl.recv(response, 0, response.length);
        if (checking) {
            return;
        }
        checking = true;
        mechanism = String.join(" ", sasl.getRemoteMechanisms());
        CompletableFuture<Login> verdict = authenticator
                .asForwarded()
                .orElseGet(() -> user.map(CompletableFuture::completedFuture).orElseGet(() -> authenticate(response)));
        boolean isInsideEngine = verdict.isDone();
        socket.afterLogin(
                verdict,
                login -> complete(sasl, Optional.of(login), Sasl.PN_SASL_OK, isInsideEngine),
                refusal -> complete(sasl, Optional.empty(), outcomeOf(refusal), isInsideEngine));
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
    private static Sasl.SaslOutcome outcomeOf(LoginRefusedException refusal) {
        return refusal.kind() == LoginRefusedException.Kind.UNAVAILABLE ? Sasl.PN_SASL_TEMP : Sasl.PN_SASL_AUTH;
    }

    private void complete(Sasl sasl, Optional<Login> known, Sasl.SaslOutcome outcome, boolean isInsideEngine) {
        user = known;
        failed = user.isEmpty();
        if (!failed) {
            socket.cancelLoginTimeout();
        }
        sasl.done(outcome);
        if (!isInsideEngine) {
            socket.executor().execute(resume);
        }
    }

    @Override
    public void onSaslResponse(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslMechanisms(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslChallenge(Sasl sasl, Transport transport) {}

    @Override
    public void onSaslOutcome(Sasl sasl, Transport transport) {}
}
