package io.quayside.core.request;

import java.io.IOException;

/** Whoever should answer is not there now. What was asked may or may not have been done, and can be asked again. */
public final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    public Unavailable(String why) {
        super(why);
    }
}
