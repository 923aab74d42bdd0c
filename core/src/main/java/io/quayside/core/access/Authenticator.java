package io.quayside.core.access;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Checks credentials, for every protocol. Thread-safe. */
public final class Authenticator {
    private final boolean acceptsAnyCredentials;
    private final PasswordVerifier passwords = new PasswordVerifier();
    private volatile IndexedCatalog current;

    /** The owner of an access key, and the key with whose secret their requests must be signed. */
    public record Signer(User user, User.AccessKey key) {}

    private record IndexedCatalog(Catalog catalog, Map<String, Signer> byKeyId) {
        IndexedCatalog(Catalog catalog) {
            this(catalog, new HashMap<>());
            catalog.users()
                    .values()
                    .forEach(user -> user.keys().forEach(key -> byKeyId.put(key.id(), new Signer(user, key))));
        }
    }

    /** @param acceptsAnyCredentials whether any credentials, from any address, log in as the guest */
    public Authenticator(Catalog catalog, boolean acceptsAnyCredentials) {
        this.acceptsAnyCredentials = acceptsAnyCredentials;
        this.current = new IndexedCatalog(catalog);
    }

    public Catalog catalog() {
        return current.catalog();
    }

    public void setCatalog(Catalog catalog) {
        current = new IndexedCatalog(catalog);
    }

    /**
     * The user of a client whose credentials are not checked. Empty unless the server accepts any credentials. Then it
     * is the guest or, on a server that has no guest, the earliest administrator.
     */
    public Optional<User> anonymousUser() {
        if (!acceptsAnyCredentials) {
            return Optional.empty();
        }
        return user(User.GUEST)
                .or(() -> catalog().users().values().stream()
                        .filter(User::isAdministrator)
                        .findFirst());
    }

    /** Like {@link #anonymousUser}, for a client that signs its requests. */
    public Optional<Signer> anonymousSigner() {
        return anonymousUser().map(guest -> new Signer(guest, User.GUEST_KEY));
    }

    /** The result is complete at once, unless a slow hash has to be computed. */
    public CompletableFuture<Optional<User>> logIn(String name, String password, InetAddress from) {
        Optional<User> named = preauthenticatedUser(name, from);
        if (acceptsAnyCredentials || named.isEmpty()) {
            return CompletableFuture.completedFuture(named);
        }
        return passwords.check(named.get().password(), password).thenApply(right -> named.filter(user -> right));
    }

    /** For the audit trail. A client is never told this much. */
    public String whyLoginFailed(String name, InetAddress from) {
        return user(name)
                .map(user -> user.mayConnectFrom(from)
                        ? "the password is wrong"
                        : "the user may connect only from the server's own machine")
                .orElse("there is no such user");
    }

    /** The name of the user who has this access key. */
    public Optional<String> ownerOfKey(String keyId) {
        return Optional.ofNullable(current.byKeyId().get(keyId))
                .map(signer -> signer.user().name());
    }

    /** For a client that has proved its name without a password. */
    public Optional<User> preauthenticatedUser(String name, InetAddress from) {
        return anonymousUser().or(() -> user(name).filter(user -> user.mayConnectFrom(from)));
    }

    public Optional<Signer> signer(String keyId, InetAddress from) {
        return Optional.ofNullable(current.byKeyId().get(keyId))
                .filter(signer -> signer.user().mayConnectFrom(from));
    }

    public Principal principal(String user, String vhost) {
        return new Principal(new Permission.Scope(user, vhost), this::catalog);
    }

    /** Whether a message that {@code user} sends may name {@code claimed} as its sender. */
    public boolean mayClaim(User user, String claimed) {
        return acceptsAnyCredentials
                || user.name().equals(claimed)
                || user(user.name())
                        .filter(now -> now.tags().contains("impersonator"))
                        .isPresent();
    }

    private Optional<User> user(String name) {
        return Optional.ofNullable(catalog().users().get(name));
    }
}
