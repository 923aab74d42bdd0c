package io.quayside.core.access;

import java.util.Locale;

/** The three things that a user may be allowed to do with a queue or an exchange. */
public enum Access {
    CONFIGURE,
    WRITE,
    READ;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
