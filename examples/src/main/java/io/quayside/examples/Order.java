package io.quayside.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One of the scenario's messages. All of it follows from its number, so any consumer can check what it got. */
record Order(int number) {
    private static final List<String> KEYS = List.of(
            "order.created.eu",
            "order.created.us",
            "order.paid",
            "invoice.paid",
            "order.shipped.eu",
            "order.eu.paid",
            "refund.requested");

    String routingKey() {
        return KEYS.get(number % KEYS.size());
    }

    String contentType() {
        return List.of("application/json", "text/plain; charset=utf-8", "application/octet-stream")
                .get(number % 3);
    }

    /** Nothing for a binary body. */
    Optional<String> text() {
        return switch (number % 3) {
            case 0 -> Optional.of("{\"order\":" + number + ",\"items\":[\"tea\",\"biscuits\"]}");
            case 1 -> Optional.of("注文 " + number + " — заказ, παραγγελία 📦");
            default -> Optional.empty();
        };
    }

    byte[] body() {
        return text().map(text -> text.getBytes(UTF_8))
                .orElseGet(() -> ByteBuffer.allocate(6)
                        .put((byte) 0xFF)
                        .put((byte) 0)
                        .putInt(number)
                        .array());
    }

    Map<String, Object> headers() {
        return Map.of(
                "number",
                number,
                "cents",
                number * 100_000L,
                "weight",
                number / 4.0,
                "express",
                number % 2 == 0,
                "shop",
                "Łódź");
    }
}
