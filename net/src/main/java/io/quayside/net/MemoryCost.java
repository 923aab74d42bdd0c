package io.quayside.net;

import java.util.Locale;

/** The heap that each thing takes for as long as a client has it open: what was measured, rounded up. */
public enum MemoryCost {
    CONNECTION(4 << 10),
    TLS(16 << 10),

    /** Proton-J's, with its frame buffers. */
    ENGINE(96 << 10),

    /** The way to another node, which has TLS. */
    TUNNEL(20 << 10),

    CHANNEL(1536),
    CONSUMER(512),
    SESSION(1 << 10),
    LINK(2 << 10);

    final long bytes;

    MemoryCost(long bytes) {
        this.bytes = bytes;
    }

    String noun() {
        return name().toLowerCase(Locale.ROOT);
    }
}
