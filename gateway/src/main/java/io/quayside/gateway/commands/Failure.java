package io.quayside.gateway.commands;

/** Why a command could not do its job, and the exit code that tells a script. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;

    /** In the order of their codes, from 1. */
    public enum Kind {
        REFUSED,
        USAGE,
        UNREACHABLE,
        NOT_ALLOWED,
        NOT_FOUND,
        NOTHING_MOVED
    }

    public Failure(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    @SuppressWarnings("EnumOrdinal") // The order is the definition.
    public int exitCode() {
        return kind.ordinal() + 1;
    }

    /** Safe to print, though it may quote a name that somebody else chose. */
    public String text() {
        return Screen.lines(String.valueOf(getMessage()));
    }
}
