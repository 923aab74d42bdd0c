package io.quayside.net;

import java.util.Locale;

/** The heap that each thing takes for as long as a client has it open: what was measured, rounded up. */
public enum Weight {
    CONNECTION(4 << 10),
    TLS(24 << 10),

    /** Proton-J's engine, and then the frame buffers that it makes after a login. */
    ENGINE(28 << 10),
    ENGINE_BUFFERS(68 << 10),

    NOTHING(0),
    CHANNEL(1536),
    CONSUMER(512),
    SESSION(1 << 10),
    LINK(2 << 10);

    final long bytes;

    Weight(long bytes) {
        this.bytes = bytes;
    }

    String noun() {
        return name().toLowerCase(Locale.ROOT);
    }
}
