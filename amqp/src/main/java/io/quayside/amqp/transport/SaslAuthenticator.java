package io.quayside.amqp.transport;

import io.quayside.core.Broker;
import io.quayside.core.access.Identity;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.User;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;

/** The ways to authenticate one AMQP connection. A refusal is recorded in the audit trail, and fails the future. */
public record SaslAuthenticator(Broker broker, AmqpSocket socket, Protocol protocol) {
    public CompletableFuture<Login> byPassword(Optional<SaslCredentials> offered) {
        return offered.map(credentials -> recorded(
                        broker.authenticator().logIn(credentials.user(), credentials.password(), socket.peer())))
                .orElseGet(() -> refuse("", "the SASL response is malformed"));
    }

    /** As in RabbitMQ 4, SASL ANONYMOUS logs in as guest, with the default password. */
    public CompletableFuture<Login> anonymously() {
        return byPassword(Optional.of(new SaslCredentials(User.GUEST, User.GUEST)));
    }

    /** SASL EXTERNAL. The user is named by the certificate's whole subject, or else by the subject's common name. */
    public CompletableFuture<Login> byCertificate() {
        Optional<String> subject = socket.origin().certifiedName();
        if (subject.isEmpty()) {
            return refuse("", "the client has shown no trusted certificate");
        }
        return firstUser(
                subject.get(),
                Stream.concat(subject.stream(), commonName(subject.get()).stream())
                        .map(Identity::local));
    }

    /** Authenticates a client that another node has logged in and forwarded. Empty for any other client. */
    public Optional<CompletableFuture<Login>> asForwarded() {
        return socket.origin().user().map(identity -> firstUser(identity.user(), Stream.of(identity)));
    }

    private CompletableFuture<Login> firstUser(String claimed, Stream<Identity> candidates) {
        return candidates
                .flatMap(identity -> broker.authenticator().preauthenticated(identity, socket.peer()).stream())
                .findFirst()
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> refuse(claimed, "no user of this name may connect from there"));
    }

    public CompletableFuture<Login> refuse(String claimed, String reason) {
        return recorded(CompletableFuture.failedFuture(
                new LoginRefusedException(LoginRefusedException.Kind.WRONG_CREDENTIALS, claimed, reason)));
    }

    CompletableFuture<Login> recorded(CompletableFuture<Login> outcome) {
        // A provider's thread may complete the login after the socket has closed and forgotten its peer.
        InetAddress peer = socket.peer();
        return outcome.exceptionally(failure -> {
            LoginRefusedException refusal = LoginRefusedException.from(failure);
            broker.audit().recordRefusedLogin(Actor.of(refusal.user(), peer, protocol), refusal.reason());
            throw refusal;
        });
    }

    /** Also for a user who has logged in, and is not let into the vhost. */
    public void recordRefusal(String user, String reason) {
        broker.audit().recordRefusedLogin(Actor.of(user, socket.peer(), protocol), reason);
    }

    private static Optional<String> commonName(String subject) {
        try {
            List<String> names = new LdapName(subject)
                    .getRdns().stream()
                            .filter(part -> part.getType().equalsIgnoreCase("CN"))
                            .map(part -> part.getValue().toString())
                            .toList();
            return names.size() == 1 ? Optional.of(names.get(0)) : Optional.empty();
        } catch (InvalidNameException e) {
            return Optional.empty();
        }
    }
}
