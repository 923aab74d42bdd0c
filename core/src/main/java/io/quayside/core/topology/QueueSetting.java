package io.quayside.core.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Value;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every queue setting that has an effect. Where RabbitMQ has the setting, the key is its argument's name. */
public enum QueueSetting {
    MESSAGE_TTL("x-message-ttl", Door.AMQP, between(0, QueueSetting.TEN_YEARS_MILLIS), null),
    MAX_PRIORITY("x-max-priority", Door.AMQP, between(0, 255), null),
    DEAD_LETTER_EXCHANGE("x-dead-letter-exchange", Door.AMQP, name(255), null),
    DEAD_LETTER_ROUTING_KEY("x-dead-letter-routing-key", Door.AMQP, name(255), null),
    QUEUE_TYPE("x-queue-type", Door.AMQP, oneOf("classic", "quorum"), Value.of("classic")),
    VISIBILITY_TIMEOUT("x-visibility-timeout", Door.SQS, between(0, 43_200_000), Value.of(30_000)),
    RECEIVE_WAIT("x-receive-wait", Door.SQS, between(0, 20_000), Value.of(0)),
    DELAY("x-delivery-delay", Door.SQS, between(0, QueueSetting.TEN_YEARS_MILLIS), Value.of(0)),
    MAX_SEND_BYTES("x-max-send-bytes", Door.SQS, between(1024, 1 << 20), Value.of(1 << 20)),
    UNTYPED_AS_TEXT(
            "x-untyped-as-text", Door.AMQP, new Rule("a boolean", Value.Bool.class::isInstance), new Value.Bool(false));

    /** The longest time to live or delay, as in RabbitMQ. */
    public static final long TEN_YEARS_MILLIS = 315_360_000_000L;

    private final String key;
    private final Door home;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Rule rule;

    @SuppressWarnings("ImmutableEnumChecker")
    private final @Nullable Value fallback;

    private record Rule(String description, Predicate<Value> test) {}

    QueueSetting(String key, Door home, Rule rule, @Nullable Value fallback) {
        this.key = key;
        this.home = home;
        this.rule = rule;
        this.fallback = fallback;
    }

    public String key() {
        return key;
    }

    /** The door whose clients know this setting. */
    public Door home() {
        return home;
    }

    /** The value in force where none is stated, if there is one. */
    public @Nullable Value fallback() {
        return fallback;
    }

    public boolean allows(Value value) {
        return rule.test().test(value);
    }

    public String allowedValues() {
        return rule.description();
    }

    private static Rule between(long least, long most) {
        return new Rule(
                "an integer from " + least + " to " + most,
                value -> value instanceof Value.Int number && number.value() >= least && number.value() <= most);
    }

    private static Rule name(int maxBytes) {
        return new Rule(
                "a string of at most " + maxBytes + " bytes",
                value -> value instanceof Value.Text text && text.value().getBytes(UTF_8).length <= maxBytes);
    }

    private static Rule oneOf(String... choices) {
        return new Rule(
                String.join(" or ", choices),
                value -> value instanceof Value.Text text && List.of(choices).contains(text.value()));
    }
}
