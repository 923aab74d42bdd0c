package io.quayside.core.selector;

import static java.util.Objects.requireNonNull;

/** A selector or an SQL filter is not well formed. The text names the cause, and is meant for the selector's author. */
public final class SelectorException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The cause alone. */
    public final String why;

    SelectorException(String why) {
        super("invalid selector: " + why, null, false, false);
        this.why = why;
    }

    public String text() {
        return requireNonNull(getMessage());
    }
}
