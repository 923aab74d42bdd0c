package io.quayside.core.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrantTest {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();

    private final AtomicLong now = new AtomicLong();
    private final Authenticator authenticator =
            new Authenticator(Catalog.initial(), false, () -> Instant.ofEpochMilli(now.get()));
    private final List<String> askedOfDirectory = new ArrayList<>();

    /** A token here is "token USER EXPIRY SCOPE...". */
    @BeforeEach
    void addProviders() {
        IdentityProviders.Tokens tokens = new IdentityProviders.Tokens() {
            @Override
            public boolean isToken(String secret) {
                return secret.startsWith("token ");
            }

            @Override
            public CompletableFuture<Identity> verify(String token) {
                List<String> words = List.of(token.split(" ", -1));
                return CompletableFuture.completedFuture(new Identity(
                        words.get(1),
                        new Grant(Grant.Source.TOKEN, words.subList(3, words.size()), Long.parseLong(words.get(2)))));
            }
        };
        authenticator.setProviders(new IdentityProviders(tokens, (name, password) -> {
            askedOfDirectory.add(name);
            return CompletableFuture.completedFuture(
                    new Identity(name, new Grant(Grant.Source.DIRECTORY, List.of(), Grant.NEVER)));
        }));
    }

    private Login logIn(String token) {
        return authenticator.logIn("ignored", token, HERE).join();
    }

    @ParameterizedTest
    @CsvSource({
        "read:*/*,                 /,     q,          true",
        "write:*/*,                /,     q,          false",
        "read:%2F/q,               /,     q,          true",
        "read:%2f/q,               /,     q2,         false",
        "read:prod/*,              prod2, q,          false",
        "read:*/a*b*c,             /,     abcbc,      true",
        "read:*/a*a,               /,     a,          false",
        "read:*/a.c,               /,     abc,        false",
        "read:*/a%2Ac,             /,     abc,        false",
        "read:*/a%2Ac,             /,     a*c,        true",
        "read:*/a+b,               /,     a b,        true",
        "read:*/q/key,             /,     q,          true",
        "read:*/{vhost}-*,         a/*,   a/*-orders, true",
        "read:*/{vhost}-*,         a/*,   a/b-orders, false",
        "read:*,                   /,     q,          false",
        "read:*/*/*/*,             /,     q,          false",
        "read:*/%zz*,              /,     %zz,        false",
        "READ:*/*,                 /,     q,          false"
    })
    void aScopeAllowsTheNamesThatItsWildcardsMatch(String scope, String vhost, String name, boolean isAllowed) {
        assertThat(logIn("token app 1 " + scope).principal(vhost).may(Access.READ, name))
                .isEqualTo(isAllowed);
    }

    @Test
    void aTopicNeedsAScopeWithARoutingKey() {
        Principal user = logIn("token app 1 write:*/plain write:*/events/eu.*").principal("/");
        assertThat(user.mayUseTopic(Access.WRITE, "events", "eu.paid")).isTrue();
        assertThat(user.mayUseTopic(Access.WRITE, "events", "us.paid")).isFalse();
        assertThat(user.mayUseTopic(Access.READ, "events", "eu.paid")).isFalse();
        assertThat(user.mayUseTopic(Access.WRITE, "plain", "eu.paid")).isFalse();
    }

    @Test
    void aVariablesValueStaysText() {
        String scope = Scopes.expand("read:*/{sub}-*", name -> Optional.of("*/{vhost}$1"))
                .orElseThrow();
        Principal user = logIn("token app 1 " + scope).principal("/");
        assertThat(user.may(Access.READ, "*/{vhost}$1-inbox")).isTrue();
        assertThat(user.may(Access.READ, "other/{vhost}$1-inbox")).isFalse();
        assertThat(Scopes.expand("read:*/{team}*", name -> Optional.empty())).isEmpty();
    }

    @Test
    void aTokenInheritsNothingFromALocalUserOfItsName() {
        Login login = logIn("token guest 1 read:*/q");
        assertThat(login.user().isAdministrator()).isFalse();
        assertThat(login.principal("/").isAdministrator()).isFalse();
        assertThat(login.principal("/").may(Access.WRITE, "q")).isFalse();
    }

    @Test
    void anExpiredTokenAllowsNothingUntilItIsRenewed() {
        Login login = logIn("token app 10 read:*/q tag:administrator");
        Principal user = login.principal("/");
        assertThat(user.isAdministrator()).isTrue();
        now.set(10);
        assertThat(user.may(Access.READ, "q")).isFalse();
        assertThat(user.isAdministrator()).isFalse();
        assertThat(user.refusalReason().orElseThrow()).endsWith("the login has expired");

        authenticator.renew(login, "token app 20 read:*/other").join();
        assertThat(user.may(Access.READ, "other")).isTrue();
        assertThat(user.may(Access.READ, "q")).isFalse();
        assertThat(user.isAdministrator()).isFalse();
    }

    @Test
    void aRenewalCannotChangeTheUser() {
        Login login = logIn("token app 10 read:*/q");
        assertThatThrownBy(authenticator.renew(login, "token other 10 read:*/*")::join)
                .hasMessageContaining("another user");
        assertThat(login.principal("/").may(Access.READ, "other")).isFalse();

        Login guest = authenticator.logIn("guest", "guest", HERE).join();
        assertThat(authenticator.renew(guest, "token guest 10 read:*/q").join().isLocal())
                .isTrue();
    }

    @Test
    void theDirectoryNeverSeesATokenOrALocalUsersPassword() {
        logIn("token app 10");
        assertThat(authenticator.logIn("guest", "wrong", HERE)).isCompletedExceptionally();
        assertThat(authenticator.logIn("ada", "secret", HERE).join().isLocal()).isFalse();
        assertThat(askedOfDirectory).containsExactly("ada");
    }
}
