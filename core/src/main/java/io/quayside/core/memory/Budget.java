package io.quayside.core.memory;

import java.util.Locale;

/**
 * The uses of a server's memory, each with the share of the heap that is reserved for it and the share that limits it.
 */
public enum Budget {
    /** Authenticated connections, with their channels, consumers, sessions and links. */
    CONNECTIONS(Kind.HELD, 1.0 / 32, 3.0 / 8),
    /** Connections that have not yet authenticated. */
    LOGINS(Kind.HELD, 1.0 / 64, 1.0 / 8),
    /** Input that is unfinished, and output that clients have not read. */
    SOCKET_BUFFERS(Kind.HELD, 1.0 / 32, 1.0 / 3),
    /** The bodies of large HTTP requests from messaging clients, while they arrive. */
    HTTP_REQUESTS(Kind.HELD, 1.0 / 64, 1.0 / 8, 256),
    /** Large requests and answers of the management API. */
    MANAGEMENT(Kind.HELD, 1.0 / 64, 1.0 / 16, 128),
    /** Messages and other requests, from their first byte until they are on disk. */
    PUBLISHES(Kind.HELD, 1.0 / 32, 1.0 / 6),
    /** Deliveries that are not yet written to their consumers. */
    DELIVERIES(Kind.HELD, 1.0 / 32, 1.0 / 6),
    /** The messages of open transactions. */
    TRANSACTIONS(Kind.HELD, 1.0 / 64, 1.0 / 6),
    /** The messages that each bridge is sending. The limit is low because sending a message makes several copies. */
    BRIDGES(Kind.HELD, 1.0 / 128, 1.0 / 32),
    /**
     * Deliveries to a vhost's bridges. They are counted separately, so that a dead endpoint delays no other consumer.
     */
    BRIDGE_DELIVERIES(Kind.HELD, 1.0 / 128, 1.0 / 16),
    /** The fixed cost of each vhost, and of each replica of a vhost in a cluster. */
    VHOSTS(Kind.HELD, 1.0 / 128, 1.0 / 4),
    /** Queues, exchanges and bindings themselves. */
    TOPOLOGY(Kind.HELD, 1.0 / 64, 1.0 / 3),
    /**
     * Queue state that cannot move to disk: the summaries of pages, and the indexes of groups and deduplication ids.
     */
    QUEUE_STATE(Kind.HELD, 1.0 / 32, 1.0 / 2),
    /** Entries in memory that are leased, or have been. */
    LEASES(Kind.HELD, 1.0 / 64, 1.0 / 4),
    /** The records by which vhosts recognise a producer's repeated sends. */
    PRODUCER_HISTORIES(Kind.HELD, 1.0 / 128, 1.0 / 32),
    /** Audit events on their way to event exchanges. */
    AUDIT_EVENTS(Kind.HELD, 1.0 / 1024, 1.0 / 32),
    /** The history's current minute. A server that runs in memory also keeps its earlier minutes here. */
    HISTORY(Kind.HELD, 0, 1.0 / 20, 128),
    /** The messages that the readers of streams have read ahead. */
    STREAM_READS(Kind.HELD, 0, 1.0 / 16, 64),
    /** Bodies that are also on disk. More than 64 MiB would only repeat the operating system's cache. */
    BODY_CACHE(Kind.CACHE, 1.0 / 64, 1.0 / 10, 64),
    /** Bodies of transient messages, which go to disk only when they must. */
    TRANSIENT_CACHE(Kind.CACHE, 1.0 / 128, 1.0 / 10),
    /** Pages of ready entries. */
    PAGE_CACHE(Kind.CACHE, 1.0 / 128, 1.0 / 20, 64),
    /** Leased, returned and delayed entries, and deduplication ids, that could be in pages. */
    ENTRY_CACHE(Kind.CACHE, 1.0 / 256, 1.0 / 20, 64),
    /** The entries of a cluster's logs that Ratis keeps in memory. */
    REPLICATION_CACHE(Kind.CACHE, 1.0 / 128, 1.0 / 8);

    private final Kind kind;
    private final double reservedShare;
    private final double limitShare;
    private final int maxMebibytes;

    private enum Kind {
        /** Memory that only its holder can free. */
        HELD,
        /** Memory that shrinks within a second when its allowance falls, so other budgets count it as free. */
        CACHE
    }

    Budget(Kind kind, double reservedShare, double limitShare) {
        this(kind, reservedShare, limitShare, Integer.MAX_VALUE);
    }

    Budget(Kind kind, double reservedShare, double limitShare, int maxMebibytes) {
        this.kind = kind;
        this.reservedShare = reservedShare;
        this.limitShare = limitShare;
        this.maxMebibytes = maxMebibytes;
    }

    /** The budget's name in the metrics and the management API. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isCache() {
        return kind == Kind.CACHE;
    }

    long reservedBytes(long heapBytes) {
        return (long) (heapBytes * reservedShare);
    }

    long limitBytes(long heapBytes) {
        return Math.min((long) (heapBytes * limitShare), (long) maxMebibytes << 20);
    }
}
