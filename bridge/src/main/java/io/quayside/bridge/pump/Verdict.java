package io.quayside.bridge.pump;

import static java.util.Objects.requireNonNullElse;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;

/** What a target made of one message. */
public record Verdict(Kind kind, String reason) {
    public static final Verdict TAKEN = new Verdict(Kind.TAKEN, "");
    public static final Verdict UNROUTABLE = new Verdict(Kind.UNROUTABLE, "no queue is bound for it at the target");
    static final Verdict ECHO = new Verdict(Kind.ECHO, "");

    public enum Kind {
        TAKEN,
        /** It came from the target's exchange, whose queues have it already. */
        ECHO,
        UNROUTABLE,
        /** The target is down, full or busy, which is no fault of the message. */
        AGAIN,
        /** The target failed on this message, and may do better next time. */
        FAILED,
        NEVER
    }

    public static Verdict again(String reason) {
        return new Verdict(Kind.AGAIN, reason);
    }

    public static Verdict failed(String reason) {
        return new Verdict(Kind.FAILED, reason);
    }

    public static Verdict never(String reason) {
        return new Verdict(Kind.NEVER, reason);
    }

    /** The deepest cause that has something to say. */
    public static String describe(Throwable thrown) {
        String text = thrown.getClass().getSimpleName();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return "the host is unknown";
            } else if (cause instanceof ConnectException) {
                text = requireNonNullElse(cause.getMessage(), "Connection refused");
            } else if (cause.getMessage() != null) {
                text = cause.getMessage();
            }
        }
        return text;
    }
}
