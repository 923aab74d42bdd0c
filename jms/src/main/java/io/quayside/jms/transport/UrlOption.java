package io.quayside.jms.transport;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options in a connection URL's query. Times are in milliseconds. */
public enum UrlOption {
    CLIENT_ID("clientId", ""),
    PREFETCH("prefetch", 500, 0),
    TIMEOUT("timeout", 60_000, 1),
    CONNECT_TIMEOUT("connectTimeout", 10_000, 1),
    IDLE_TIMEOUT("idleTimeout", 60_000, 200),
    /** -1 means forever. */
    RECONNECT_TIMEOUT("reconnectTimeout", -1, -1),
    REDELIVERY_DELAY("redeliveryDelay", 1000, 0),
    MAX_REDELIVERY_DELAY("maxRedeliveryDelay", 60_000, 0),
    MAX_DELIVERIES("maxDeliveries", 10, 0),
    TRUSTED_CLASSES("trustedClasses", ""),
    TOKEN_FILE("tokenFile", ""),
    TRUST_STORE("trustStore", ""),
    TRUST_STORE_PASSWORD("trustStorePassword", ""),
    KEY_STORE("keyStore", ""),
    KEY_STORE_PASSWORD("keyStorePassword", "");

    final String key;
    final String defaultValue;

    /** Null if the option is not a number. */
    private final @Nullable Integer minimum;

    UrlOption(String key, String defaultValue) {
        this.key = key;
        this.defaultValue = defaultValue;
        this.minimum = null;
    }

    UrlOption(String key, int defaultValue, int minimum) {
        this.key = key;
        this.defaultValue = Integer.toString(defaultValue);
        this.minimum = minimum;
    }

    static UrlOption named(String key) {
        return Stream.of(values())
                .filter(option -> option.key.equals(key))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("the URL has the unknown option '" + key + "'; there are "
                                + Stream.of(values()).map(option -> option.key).collect(Collectors.joining(", "))));
    }

    void check(String value) {
        if (minimum != null && (!value.matches("-?\\d{1,9}") || Integer.parseInt(value) < minimum)) {
            throw new IllegalArgumentException("the option " + key + " is '" + value
                    + "', and must be a whole number from " + minimum + " to 999999999");
        }
    }

    boolean isTlsOption() {
        return key.contains("Store");
    }
}
