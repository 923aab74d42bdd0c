package io.quayside.core.access;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.CompletionException;

/** A login that has failed. The message is for the audit trail, and never holds a secret. */
public final class LoginRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;
    private final String user;

    public enum Kind {
        /** The client is not told the reason, which would show whether the user exists. */
        WRONG_CREDENTIALS,
        INVALID_TOKEN,
        EXPIRED_TOKEN,
        /** An identity provider cannot be asked now. The same credentials may work later. */
        UNAVAILABLE
    }

    /** @param user the name that the client claimed, or empty */
    public LoginRefusedException(Kind kind, String user, String reason) {
        super(reason, null, false, false);
        this.kind = kind;
        this.user = user;
    }

    /** @throws CompletionException if {@code failure} is not a refusal, but a fault of the server */
    public static LoginRefusedException from(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof LoginRefusedException refusal) {
            return refusal;
        }
        throw new CompletionException(cause);
    }

    public Kind kind() {
        return kind;
    }

    public String user() {
        return user;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }

    /** As much of the reason as the client may know. Empty for a wrong name or password. */
    public Optional<String> reasonForClient() {
        return switch (kind) {
            case WRONG_CREDENTIALS -> Optional.empty();
            case INVALID_TOKEN, EXPIRED_TOKEN -> Optional.of(reason());
            case UNAVAILABLE -> Optional.of("the identity provider cannot be asked now; try again");
        };
    }
}
