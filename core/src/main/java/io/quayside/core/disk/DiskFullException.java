package io.quayside.core.disk;

import java.io.IOException;

/** A write found no room, and nothing was left to give it. */
public final class DiskFullException extends IOException {
    private static final long serialVersionUID = 1;

    DiskFullException(IOException cause) {
        super("the disk is full: " + cause.getMessage(), cause);
    }
}
