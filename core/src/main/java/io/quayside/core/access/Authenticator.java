package io.quayside.core.access;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Checks credentials, for every protocol. Thread-safe. */
public final class Authenticator {
    private final boolean acceptsAnyCredentials;
    private final PasswordVerifier passwords = new PasswordVerifier();
    private final InstantSource clock;
    private volatile IndexedCatalog current;
    private volatile IdentityProviders providers = IdentityProviders.NONE;

    /** The owner of an access key, and the key with whose secret their requests must be signed. */
    public record Signer(User user, User.AccessKey key) {}

    private record IndexedCatalog(
            Catalog catalog, Map<String, Signer> byKeyId, Map<String, Catalog.Account> accountsById) {
        IndexedCatalog(Catalog catalog) {
            this(catalog, new HashMap<>(), new HashMap<>());
            catalog.accounts().values().forEach(account -> accountsById.put(account.id(), account));
            catalog.users()
                    .values()
                    .forEach(user -> user.keys().forEach(key -> byKeyId.put(key.id(), new Signer(user, key))));
        }
    }

    /** @param acceptsAnyCredentials whether any credentials, from any address, log in as the guest */
    public Authenticator(Catalog catalog, boolean acceptsAnyCredentials, InstantSource clock) {
        this.clock = clock;
        this.acceptsAnyCredentials = acceptsAnyCredentials;
        this.current = new IndexedCatalog(catalog);
    }

    /** Call this before any client can connect. */
    public void setProviders(IdentityProviders providers) {
        this.providers = providers;
    }

    /** True if users who are not in the catalog can log in. */
    public boolean hasProviders() {
        return !providers.equals(IdentityProviders.NONE);
    }

    public Catalog catalog() {
        return current.catalog();
    }

    /** Uses an index, since each SQS request names an account. */
    public Optional<Catalog.Account> accountWithId(String id) {
        return Optional.ofNullable(current.accountsById().get(id));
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

    /** Like {@link #anonymousUser}, for a client that logs in. */
    public Optional<Login> anonymousLogin() {
        return anonymousUser().map(guest -> new Login(this, guest));
    }

    /**
     * A secret that is a token is checked as one, whatever the name is. A local user's password never goes to the
     * directory. The future fails with a {@link LoginRefusedException}, and is complete at once unless a slow hash or an
     * identity provider is needed.
     */
    public CompletableFuture<Login> logIn(String name, String secret, InetAddress from) {
        Optional<Login> anyone = anonymousLogin();
        Optional<User> local = user(name);
        IdentityProviders.Directory directory = providers.directory();
        if (anyone.isPresent()) {
            return CompletableFuture.completedFuture(anyone.get());
        } else if (isToken(secret)) {
            return requireNonNull(providers.tokens()).verify(secret).thenApply(this::granted);
        } else if (local.isPresent()) {
            return logInLocally(local.get(), secret, from);
        }
        return directory == null
                ? CompletableFuture.failedFuture(wrongCredentials(name, "there is no such user"))
                : directory.verify(name, secret).thenApply(this::unlessLocal).thenApply(this::granted);
    }

    /** True if the server has an issuer of tokens. */
    public boolean takesTokens() {
        return providers.tokens() != null;
    }

    /** Always false on a server that has no issuer of tokens. */
    public boolean isToken(String secret) {
        IdentityProviders.Tokens tokens = providers.tokens();
        return tokens != null && tokens.isToken(secret);
    }

    private CompletableFuture<Login> logInLocally(User user, String password, InetAddress from) {
        if (!user.mayConnectFrom(from)) {
            return CompletableFuture.failedFuture(
                    wrongCredentials(user.name(), "the user may connect only from the server's own machine"));
        }
        return passwords.check(user.password(), password).thenApply(isRight -> {
            if (!isRight) {
                throw wrongCredentials(user.name(), "the password is wrong");
            }
            return new Login(this, user);
        });
    }

    private static LoginRefusedException wrongCredentials(String name, String reason) {
        return new LoginRefusedException(LoginRefusedException.Kind.WRONG_CREDENTIALS, name, reason);
    }

    /** A directory may spell a name otherwise than the client did. */
    private Identity unlessLocal(Identity ofDirectory) {
        if (user(ofDirectory.user()).isPresent()) {
            throw wrongCredentials(ofDirectory.user(), "a local user has this name");
        }
        return ofDirectory;
    }

    private Login granted(Identity identity) {
        return new Login(this, identity.user(), requireNonNull(identity.grant()));
    }

    /**
     * Gives a login the grant of a new token for the same user. A password does not expire, so as in RabbitMQ any other
     * login stays as it is. The future fails with a {@link LoginRefusedException}.
     */
    public CompletableFuture<Login> renew(Login login, String token) {
        IdentityProviders.Tokens tokens = providers.tokens();
        if (tokens == null || !login.isByToken()) {
            return CompletableFuture.completedFuture(login);
        }
        return tokens.verify(token).thenApply(renewed -> {
            if (!renewed.user().equals(login.name())) {
                throw new LoginRefusedException(
                        LoginRefusedException.Kind.INVALID_TOKEN,
                        login.name(),
                        "the new token is for another user, '" + renewed.user() + "'");
            }
            login.renew(requireNonNull(renewed.grant()));
            return login;
        });
    }

    /** The name of the user who has this access key. */
    public Optional<String> ownerOfKey(String keyId) {
        return Optional.ofNullable(current.byKeyId().get(keyId))
                .map(signer -> signer.user().name());
    }

    /** For a client that has proved its identity elsewhere: by a certificate, by a session's token, or to another node. */
    public Optional<Login> preauthenticated(Identity identity, InetAddress from) {
        return anonymousLogin()
                .or(() -> identity.grant() != null
                        ? Optional.of(granted(identity))
                        : user(identity.user())
                                .filter(user -> user.mayConnectFrom(from))
                                .map(user -> new Login(this, user)));
    }

    public Optional<Signer> signer(String keyId, InetAddress from) {
        return Optional.ofNullable(current.byKeyId().get(keyId))
                .filter(signer -> signer.user().mayConnectFrom(from));
    }

    public Principal principal(String user, String vhost) {
        return Principal.local(user, vhost, this::catalog);
    }

    /** For an identity that another node has authenticated. */
    public Principal principal(Identity identity, String vhost) {
        Grant grant = identity.grant();
        return grant == null
                ? principal(identity.user(), vhost)
                : new Login(this, identity.user(), grant).principal(vhost);
    }

    long now() {
        return clock.millis();
    }

    /** Whether a message that {@code user} sends may name {@code claimed} as its sender. */
    public boolean mayClaim(User user, String claimed) {
        return acceptsAnyCredentials
                || user.name().equals(claimed)
                || user(user.name()).filter(User::isImpersonator).isPresent();
    }

    private Optional<User> user(String name) {
        return Optional.ofNullable(catalog().users().get(name));
    }
}
