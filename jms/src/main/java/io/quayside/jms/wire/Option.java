package io.quayside.jms.wire;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What may follow the {@code ?} of a URL. Times are in milliseconds. */
public enum Option {
    CLIENT_ID("clientId", ""),
    PREFETCH("prefetch", 500, 0),
    TIMEOUT("timeout", 60_000, 1),
    CONNECT_TIMEOUT("connectTimeout", 10_000, 1),
    IDLE_TIMEOUT("idleTimeout", 60_000, 200),
    /** -1 is for ever. */
    RECONNECT_TIMEOUT("reconnectTimeout", -1, -1),
    REDELIVERY_DELAY("redeliveryDelay", 1000, 0),
    MAX_REDELIVERY_DELAY("maxRedeliveryDelay", 60_000, 0),
    MAX_DELIVERIES("maxDeliveries", 10, 0),
    TRUSTED_CLASSES("trustedClasses", ""),
    TRUST_STORE("trustStore", ""),
    TRUST_STORE_PASSWORD("trustStorePassword", ""),
    KEY_STORE("keyStore", ""),
    KEY_STORE_PASSWORD("keyStorePassword", "");

    final String key;
    final String fallback;

    /** Null unless it is a number. */
    private final @Nullable Integer least;

    Option(String key, String fallback) {
        this.key = key;
        this.fallback = fallback;
        this.least = null;
    }

    Option(String key, int fallback, int least) {
        this.key = key;
        this.fallback = Integer.toString(fallback);
        this.least = least;
    }

    static Option named(String key) {
        return Stream.of(values())
                .filter(option -> option.key.equals(key))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("the URL has the unknown option '" + key + "'; there are "
                                + Stream.of(values()).map(option -> option.key).collect(Collectors.joining(", "))));
    }

    void check(String value) {
        if (least != null && (!value.matches("-?\\d{1,9}") || Integer.parseInt(value) < least)) {
            throw new IllegalArgumentException("the option " + key + " is '" + value
                    + "', and must be a whole number from " + least + " to 999999999");
        }
    }

    boolean isOfTls() {
        return key.contains("Store");
    }
}
