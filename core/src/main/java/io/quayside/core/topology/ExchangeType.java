package io.quayside.core.topology;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

public enum ExchangeType {
    DIRECT,
    FANOUT,
    TOPIC,
    HEADERS;

    public static Optional<ExchangeType> named(String name) {
        return Arrays.stream(values()).filter(type -> type.label().equals(name)).findFirst();
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
