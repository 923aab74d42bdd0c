package io.quayside.amqp.transport;

import io.quayside.core.Broker;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.User;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;

/** The ways to authenticate one AMQP connection. Each refusal is recorded in the audit trail. */
public record SaslAuthenticator(Broker broker, AmqpSocket socket, Protocol protocol) {
    public CompletableFuture<Optional<User>> byPassword(Optional<SaslCredentials> offered) {
        if (offered.isEmpty()) {
            return refuse("", "the SASL response is malformed");
        }
        String name = offered.get().user();
        Authenticator authenticator = broker.authenticator();
        return authenticator
                .logIn(name, offered.get().password(), socket.peer())
                .thenApply(user -> {
                    if (user.isEmpty()) {
                        recordRefusal(name, authenticator.whyLoginFailed(name, socket.peer()));
                    }
                    return user;
                });
    }

    /** As in RabbitMQ 4, SASL ANONYMOUS logs in as guest, with the default password. */
    public CompletableFuture<Optional<User>> anonymously() {
        return byPassword(Optional.of(new SaslCredentials(User.GUEST, User.GUEST)));
    }

    /** SASL EXTERNAL. The user is named by the certificate's whole subject, or else by the subject's common name. */
    public CompletableFuture<Optional<User>> byCertificate() {
        Optional<String> subject = socket.origin().certifiedName();
        if (subject.isEmpty()) {
            return refuse("", "the client has shown no trusted certificate");
        }
        return firstUser(subject.get(), Stream.concat(subject.stream(), commonName(subject.get()).stream()));
    }

    /** Authenticates a client that another node has logged in and forwarded. Empty for any other client. */
    public Optional<CompletableFuture<Optional<User>>> asForwarded() {
        return socket.origin().user().map(name -> firstUser(name, Stream.of(name)));
    }

    private CompletableFuture<Optional<User>> firstUser(String claimed, Stream<String> names) {
        Optional<User> user = names.flatMap(
                        name -> broker.authenticator().preauthenticatedUser(name, socket.peer()).stream())
                .findFirst();
        return user.isPresent()
                ? CompletableFuture.completedFuture(user)
                : refuse(claimed, "no user of this name may connect from there");
    }

    public CompletableFuture<Optional<User>> refuse(String claimed, String reason) {
        recordRefusal(claimed, reason);
        return CompletableFuture.completedFuture(Optional.empty());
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
