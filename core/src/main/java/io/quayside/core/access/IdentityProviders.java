package io.quayside.core.access;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The services outside the server that vouch for users. No method may block, and a future fails only with a {@link
 * LoginRefusedException}.
 */
public record IdentityProviders(
        @Nullable Tokens tokens, @Nullable Directory directory) {
    public static final IdentityProviders NONE = new IdentityProviders(null, null);

    /** Checks the access tokens of an OAuth 2 issuer. */
    public interface Tokens {
        /** True if the secret has the form of a token, and so is no password. */
        boolean isToken(String secret);

        CompletableFuture<Identity> verify(String token);
    }

    /** Checks names and passwords in a company's directory. */
    public interface Directory {
        CompletableFuture<Identity> verify(String name, String password);
    }
}
