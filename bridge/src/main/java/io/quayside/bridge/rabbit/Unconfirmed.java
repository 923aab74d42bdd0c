package io.quayside.bridge.rabbit;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import io.quayside.bridge.pump.Verdict;
import io.quayside.core.message.Route;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** A message that has been published, and may yet be returned. */
final class Unconfirmed {
    final CompletableFuture<Verdict> verdict = new CompletableFuture<>();
    final Route route;
    final AMQP.BasicProperties properties;
    final byte[] body;
    volatile boolean returned;

    Unconfirmed(Route route, AMQP.BasicProperties properties, byte[] body) {
        this.route = route;
        this.properties = properties;
        this.body = body;
    }

    boolean isLike(Return bounced) {
        return !returned
                && route.key().equals(bounced.getRoutingKey())
                && Arrays.equals(body, bounced.getBody())
                && Objects.equals(
                        properties.getMessageId(), bounced.getProperties().getMessageId())
                && routedHeaders(properties).equals(routedHeaders(bounced.getProperties()));
    }

    /** As text, since byte arrays among them are not equal by content. */
    private static String routedHeaders(AMQP.BasicProperties properties) {
        Map<String, Object> headers = new TreeMap<>(requireNonNullElse(properties.getHeaders(), Map.of()));
        headers.keySet().remove("BCC");
        headers.values().removeIf(value -> value instanceof byte[] || value instanceof Map || value instanceof List);
        return headers.toString();
    }
}
