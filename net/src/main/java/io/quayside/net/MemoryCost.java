package io.quayside.net;

import java.util.Locale;

/** The heap that each resource takes while a client has it open. The figures are measurements, rounded up. */
public enum MemoryCost {
    CONNECTION(4 << 10),
    TLS(16 << 10),

    /** What an AMQP 1.0 connection takes beyond one of AMQP 0-9-1. */
    ENDPOINT(1 << 10),

    /** A TLS connection to another node. */
    TUNNEL(20 << 10),

    CHANNEL(1536),
    CONSUMER(512),
    SESSION(512),
    LINK(2 << 10);

    final long bytes;

    MemoryCost(long bytes) {
        this.bytes = bytes;
    }

    String noun() {
        return name().toLowerCase(Locale.ROOT);
    }
}
