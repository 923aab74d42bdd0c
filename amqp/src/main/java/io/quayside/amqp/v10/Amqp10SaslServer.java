package io.quayside.amqp.v10;

import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.SaslAuthenticator;
import io.quayside.amqp.transport.SaslCredentials;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
import io.quayside.mapping.Protocols;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.SaslListener;
import org.apache.qpid.proton.engine.Transport;

/** The server's side of SASL. */
final class Amqp10SaslServer implements SaslListener {

    private final SaslAuthenticator authenticator;
    private final AmqpSocket socket;
    private final Runnable resume;
    private Optional<User> user;
    private String mechanism = "";
    private boolean checking;
    private boolean failed;

    /** @param resume continues the connection after a password check that completed asynchronously */
    Amqp10SaslServer(Transport transport, Broker broker, AmqpSocket socket, Runnable resume) {
        this.resume = resume;
        this.authenticator = new SaslAuthenticator(broker, socket, Protocols.AMQP_1_0);
        this.socket = socket;
        this.user = broker.authenticator().anonymousUser();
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

    Optional<User> user() {
        return user;
    }

    String mechanism() {
        return mechanism;
    }

    /** For a client that has logged in, and is not let into its vhost. */
    void recordRefusal(String reason) {
        authenticator.recordRefusal(user.map(User::name).orElse(""), reason);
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
        CompletableFuture<Optional<User>> verdict = authenticator
                .asForwarded()
                .orElseGet(() -> user.isPresent() ? CompletableFuture.completedFuture(user) : authenticate(response));
        boolean isInsideEngine = verdict.isDone();
        socket.whenComplete(verdict, known -> {
            complete(sasl, known);
            if (!isInsideEngine) {
                socket.executor().execute(resume);
            }
        });
    }

    private CompletableFuture<Optional<User>> authenticate(byte[] response) {
        return switch (mechanism) {
            case "PLAIN" -> authenticator.byPassword(SaslCredentials.parsePlain(response));
            case "EXTERNAL" -> authenticator.byCertificate();
            case "ANONYMOUS" -> authenticator.anonymously();
            default -> authenticator.refuse("", "the SASL mechanism is not offered");
        };
    }

    private void complete(Sasl sasl, Optional<User> known) {
        user = known;
        failed = user.isEmpty();
        if (!failed) {
            socket.cancelLoginTimeout();
        }
        sasl.done(failed ? Sasl.PN_SASL_AUTH : Sasl.PN_SASL_OK);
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
