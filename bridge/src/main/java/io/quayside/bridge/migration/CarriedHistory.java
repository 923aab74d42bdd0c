package io.quayside.bridge.migration;

import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueRules;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.content.DeathHeaders;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries a message's deaths, failed deliveries and time to live between the brokers, as far as RabbitMQ allows. */
final class CarriedHistory {
    /** Keeps the deaths so far on a RabbitMQ that starts {@code x-death} afresh at the next dead-lettering. */
    static final String EARLIER_DEATHS = "x-quayside-deaths";

    private static final String DELIVERY_COUNT = "x-delivery-count";

    /** RabbitMQ 3 refuses a longer expiration. */
    private static final long MAX_EXPIRATION_MILLIS = 0xFFFF_FFFFL;

    /** RabbitMQ gives the time of a death in whole seconds. */
    private static final long DEATH_TIME_ERROR_MILLIS = 1000;

    private CarriedHistory() {}

    /** Changes the encoded properties of a message that leaves for RabbitMQ. They have {@code x-death} already. */
    static byte[] toRabbit(byte[] head, Delivery delivery, boolean restartsDeathCounts, long now) {
        List<Death> deaths = delivery.message().deaths();
        byte[] carrying = restartsDeathCounts && !deaths.isEmpty()
                ? new ContentHeader(head).withHeaders(Map.of(EARLIER_DEATHS, DeathHeaders.entries(deaths)), Set.of())
                : head;
        // The deadline is the earlier of the message's own and its queue's, which RabbitMQ would both start again.
        long leftMillis = Math.max(0, delivery.expiresAt() - now);
        return leftMillis > MAX_EXPIRATION_MILLIS ? carrying : new ContentHeader(carrying).withExpiration(leftMillis);
    }

    /** Turns the {@code x-death} header of a message from RabbitMQ into its history, so that the counts go on. */
    static Message fromRabbit(Message message) {
        ContentHeader properties = new ContentHeader(message.head());
        Map<String, Value> headers = properties.headers();
        List<Death> deaths = DeathHeaders.read(headers, DeathHeaders.NAME);
        if (deaths.isEmpty()) {
            return message;
        }
        Set<String> replaced = new HashSet<>(DeathHeaders.of(deaths).keySet());
        replaced.add(EARLIER_DEATHS);

        return message.rewritten(message.format(), properties.withHeaders(Map.of(), replaced), message.body())
                .withDeaths(merged(deaths, DeathHeaders.read(headers, EARLIER_DEATHS)));
    }

    private static List<Death> merged(List<Death> later, List<Death> earlier) {
        if (earlier.isEmpty() || later.equals(earlier)) {
            return later;
        }
        Map<List<Object>, Death> byCause = new LinkedHashMap<>();
        later.forEach(death -> byCause.put(List.of(death.queue(), death.reason()), continued(null, death)));
        earlier.forEach(death ->
                byCause.merge(List.of(death.queue(), death.reason()), death, (recent, old) -> continued(old, recent)));
        return List.copyOf(byCause.values());
    }

    private static Death continued(@Nullable Death old, Death recent) {
        Death first = requireNonNullElse(old, recent);
        return new Death(
                recent.queue(),
                recent.reason(),
                recent.count() + (old == null ? 0 : old.count()),
                first.firstAt(),
                recent.lastAt(),
                first.route(),
                first.ttlMillis(),
                old != null && old.isFirst(),
                0,
                false);
    }

    /**
     * How many deliveries of a message have failed. An application may have copied the header from another message, so
     * it counts only if RabbitMQ or the migration has set it.
     */
    static int failures(Delivery fromRabbit) {
        Message message = fromRabbit.message();
        boolean isTrusted = fromRabbit.isRedelivered()
                || HelperNames.isInlet(message.route().exchange());
        return isTrusted && new ContentHeader(message.head()).headers().get(DELIVERY_COUNT) instanceof Value.Int count
                ? (int) Math.max(0, Math.min(count.value(), Short.MAX_VALUE))
                : 0;
    }

    /**
     * Shortens a message's life by the time that it has waited on RabbitMQ. RabbitMQ shows that time only for a dead
     * letter that has died in that way for the first time. The queue must dead-letter, so that a wrong clock loses nothing.
     *
     * @param rulesOf the rules of a queue here, by its name
     */
    static Message aged(Message message, String queue, Function<String, Optional<QueueRules>> rulesOf, long now) {
        if (message.deaths().isEmpty() || message.ttlMillis() != Message.NO_TTL) {
            return message;
        }
        Death last = message.deaths().get(0);
        boolean cameByThatDeath = last.count() == 1
                && rulesOf.apply(last.queue())
                        .filter(rules -> message.route().exchange().equals(rules.deadLetterExchange()))
                        .isPresent();
        long waitedMillis = now - last.lastAt() - DEATH_TIME_ERROR_MILLIS;
        return rulesOf.apply(queue)
                .filter(rules -> cameByThatDeath
                        && waitedMillis > 0
                        && rules.ttlMillis() != Message.NO_TTL
                        && rules.deadLetterExchange() != null)
                .map(rules -> message.withTtl(Math.max(0, rules.ttlMillis() - waitedMillis)))
                .orElse(message);
    }
}
