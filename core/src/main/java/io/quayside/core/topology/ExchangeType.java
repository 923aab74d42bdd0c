package io.quayside.core.topology;

import java.util.Arrays;
import java.util.Optional;

public enum ExchangeType {
    DIRECT("direct"),
    FANOUT("fanout"),
    TOPIC("topic"),
    HEADERS("headers"),
    CONSISTENT_HASH("x-consistent-hash"),
    MODULUS_HASH("x-modulus-hash"),

    /** Routes as a fanout exchange does, unless it has seen the message's id before. See {@link HeaderIdRetention}. */
    DEDUPLICATING("x-message-deduplication"),
    /** Holds each message for the delay in its header, and then routes it as another type would. */
    DELAYED("x-delayed-message"),
    /** Created as a topic, with no type. It routes as a topic exchange until its first declaration gives it a type. */
    UNDECIDED("topic");

    private final String label;

    ExchangeType(String label) {
        this.label = label;
    }

    public static Optional<ExchangeType> named(String name) {
        return Arrays.stream(values()).filter(type -> type.label.equals(name)).findFirst();
    }

    /** True if each message goes to one binding, which a hash picks. */
    public boolean splitsByHash() {
        return this == CONSISTENT_HASH || this == MODULUS_HASH;
    }

    public String label() {
        return label;
    }
}
