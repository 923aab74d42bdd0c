package io.quayside.core.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Value;
import io.quayside.core.selector.Selector;
import io.quayside.core.selector.SelectorException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of queue settings. Where RabbitMQ has the setting, the key is the name of its argument. */
@SuppressWarnings("ImmutableEnumChecker") // Rules and default values never change.
public enum QueueSetting {
    EXPIRES("x-expires", between(1, QueueSetting.TEN_YEARS_MILLIS)),
    MESSAGE_TTL("x-message-ttl", between(0, QueueSetting.TEN_YEARS_MILLIS)),
    DEAD_LETTER_EXCHANGE("x-dead-letter-exchange", name(255)),
    DEAD_LETTER_ROUTING_KEY("x-dead-letter-routing-key", name(255)),
    MAX_LENGTH("x-max-length", atLeast(0)),
    MAX_LENGTH_BYTES("x-max-length-bytes", atLeast(0)),
    MAX_PRIORITY("x-max-priority", between(0, 255)),
    OVERFLOW(
            "x-overflow",
            oneOf(Stream.of(OverflowMode.values()).map(OverflowMode::label).toArray(String[]::new))),
    SINGLE_ACTIVE_CONSUMER("x-single-active-consumer", flag()),
    QUEUE_TYPE(
            "x-queue-type",
            Omitted.UNSET,
            oneOf(QueueSetting.CLASSIC, QueueSetting.QUORUM, QueueSetting.STREAM),
            Value.of(QueueSetting.CLASSIC)),
    /** A negative value means no limit. */
    DELIVERY_LIMIT("x-delivery-limit", new Rule("an integer", Value.Int.class::isInstance)),
    CONSUMER_TIMEOUT("x-consumer-timeout", atLeast(0)),

    DEAD_LETTER_STRATEGY("x-dead-letter-strategy", oneOf("at-most-once", QueueSetting.AT_LEAST_ONCE)),

    DELAYED_RETRY_TYPE(
            "x-delayed-retry-type",
            Omitted.UNSET,
            oneOf(DelayedRetry.DISABLED, DelayedRetry.ALL, DelayedRetry.FAILED, DelayedRetry.RETURNED),
            Value.of(DelayedRetry.DISABLED)),
    DELAYED_RETRY_MIN("x-delayed-retry-min", between(0, QueueSetting.TEN_YEARS_MILLIS)),
    DELAYED_RETRY_MAX("x-delayed-retry-max", between(0, QueueSetting.TEN_YEARS_MILLIS)),

    /** True as in RabbitMQ up to 4.2, and false as in 4.3. */
    NACK_COUNTS_AS_FAILURE("x-nack-counts-as-failure", Omitted.UNCHANGED, flag(), new Value.Bool(true)),

    DEDUPLICATE_BY_HEADER("x-message-deduplication", Omitted.UNCHANGED, flag(), new Value.Bool(false)),

    MAX_AGE(
            "x-max-age",
            Omitted.UNCHANGED,
            new Rule(AgeNotation.DESCRIPTION, value -> AgeNotation.millis(value).isPresent()),
            null),
    STREAM_SEGMENT_BYTES("x-stream-max-segment-size-bytes", Omitted.UNCHANGED, between(0, 3_000_000_000L), null),
    /** The size of RabbitMQ's Bloom filter. It has no effect, because filter values are compared exactly here. */
    STREAM_FILTER_BYTES("x-stream-filter-size-bytes", Omitted.UNCHANGED, between(16, 255), null),
    /** The stream that feeds this queue. */
    STREAM_SOURCE("x-stream-source", Omitted.UNCHANGED, name(255), null),
    /** Where the queue starts in {@link #STREAM_SOURCE}. */
    STREAM_OFFSET(
            StreamOffset.KEY,
            Omitted.UNCHANGED,
            new Rule(
                    StreamOffset.DESCRIPTION, value -> StreamOffset.parse(value).isPresent()),
            null),

    // These tune how RabbitMQ stores a queue. They have no effect, because every queue here pages to disk.
    QUEUE_MODE("x-queue-mode", oneOf("default", "lazy")),
    QUEUE_VERSION("x-queue-version", between(1, 2)),
    MAX_IN_MEMORY_LENGTH("x-max-in-memory-length", atLeast(0)),
    MAX_IN_MEMORY_BYTES("x-max-in-memory-bytes", atLeast(0)),

    VISIBILITY_TIMEOUT("x-visibility-timeout", Omitted.UNCHANGED, between(0, 43_200_000), Value.of(30_000)),
    RECEIVE_WAIT("x-receive-wait", Omitted.UNCHANGED, between(0, 20_000), Value.of(0)),
    DELAY("x-delivery-delay", Omitted.UNCHANGED, between(0, QueueSetting.TEN_YEARS_MILLIS), Value.of(0)),
    MAX_SEND_BYTES("x-max-send-bytes", Omitted.UNCHANGED, between(1024, 1 << 20), Value.of(1 << 20)),
    /** SQS's retention on a queue that AMQP declared. It is kept apart from the TTL, so that redeclaring still succeeds. */
    RETENTION("x-retention", Omitted.UNCHANGED, between(0, QueueSetting.TEN_YEARS_MILLIS), null),
    REDRIVE_QUEUE("x-redrive-queue", Omitted.UNCHANGED, name(255), null),
    MAX_RECEIVE_COUNT("x-max-receive-count", Omitted.UNCHANGED, between(1, 1000), null),
    FIFO("x-fifo", Omitted.UNCHANGED, flag(), new Value.Bool(false)),
    DEDUPLICATE_BY_CONTENT("x-deduplicate-by-content", Omitted.UNCHANGED, flag(), new Value.Bool(false)),
    DEDUPLICATION_SCOPE(
            "x-deduplication-scope", Omitted.UNCHANGED, oneOf("queue", QueueSetting.BY_GROUP), Value.of("queue")),
    UNTYPED_AS_TEXT("x-untyped-as-text", Omitted.UNSET, flag(), new Value.Bool(false)),
    // The settings of a topic consumer's queue. See TopicConsumerSettings.
    TOPIC("x-jms-topic", Omitted.UNCHANGED, name(255), null),
    TOPIC_KEY("x-jms-topic-key", Omitted.UNCHANGED, name(255), null),
    SELECTOR("x-jms-selector", Omitted.UNCHANGED, new Rule("a JMS selector", QueueSetting::isSelector), null),
    NO_LOCAL("x-jms-no-local", Omitted.UNCHANGED, new Rule("a string", Value.Text.class::isInstance), null),
    SHARED("x-jms-shared", Omitted.UNCHANGED, flag(), null);

    /** The longest time to live, as in RabbitMQ. */
    public static final long TEN_YEARS_MILLIS = 315_360_000_000L;

    public static final String CLASSIC = "classic";
    public static final String QUORUM = "quorum";
    public static final String STREAM = "stream";
    public static final String AT_LEAST_ONCE = "at-least-once";
    public static final String BY_GROUP = "messageGroup";

    /** The settings that make a queue classic, whatever its vhost's default type is. */
    public static final Map<String, Value> CLASSIC_SETTINGS = Map.of(QUEUE_TYPE.key(), Value.of(CLASSIC));

    private final String key;
    private final Omitted omitted;
    private final Rule rule;
    private final @Nullable Value defaultValue;

    /** What a declaration means when it omits the setting, and an existing queue of the same preset has it. */
    public enum Omitted {
        /** The queue must not have the setting, so the declaration is refused. */
        UNSET,
        /** The client may not know of the setting, so the queue keeps it. */
        UNCHANGED
    }

    private record Rule(String description, Predicate<Value> test) {}

    QueueSetting(String key, Rule rule) {
        this(key, Omitted.UNSET, rule, null);
    }

    QueueSetting(String key, Omitted omitted, Rule rule, @Nullable Value defaultValue) {
        this.key = key;
        this.omitted = omitted;
        this.rule = rule;
        this.defaultValue = defaultValue;
    }

    public String key() {
        return key;
    }

    /** The key without its {@code x-}. Only the deduplication plugin keeps that prefix in policies. */
    String policyKey() {
        return this == DEDUPLICATE_BY_HEADER ? key : key.substring("x-".length());
    }

    public Omitted omitted() {
        return omitted;
    }

    /** The value in force where none is stated, if there is one. */
    public @Nullable Value defaultValue() {
        return defaultValue;
    }

    /** True if adding this setting to a queue may make the queue lose messages. */
    public boolean discardsMessages() {
        return switch (this) {
            case EXPIRES,
                    MESSAGE_TTL,
                    RETENTION,
                    MAX_AGE,
                    MAX_LENGTH,
                    MAX_LENGTH_BYTES,
                    DELIVERY_LIMIT,
                    DEDUPLICATE_BY_CONTENT,
                    DEDUPLICATE_BY_HEADER,
                    SELECTOR,
                    NO_LOCAL -> true;
            default -> false;
        };
    }

    public boolean isOnlyForStreams() {
        return this == MAX_AGE || this == STREAM_SEGMENT_BYTES || this == STREAM_FILTER_BYTES;
    }

    public boolean appliesToStreams() {
        return switch (this) {
            case QUEUE_TYPE, MAX_LENGTH_BYTES, CONSUMER_TIMEOUT, MAX_SEND_BYTES, UNTYPED_AS_TEXT -> true;
            default -> isOnlyForStreams();
        };
    }

    /** What is wrong with this value, if anything. */
    public Optional<String> objection(Value value) {
        return rule.test().test(value)
                ? Optional.empty()
                : Optional.of((value instanceof Value.Text ? "the string '" : "'") + value.show() + "' is not "
                        + rule.description());
    }

    private static Rule between(long least, long most) {
        return new Rule(
                "an integer from " + least + " to " + most,
                value -> value instanceof Value.Int number && number.value() >= least && number.value() <= most);
    }

    private static Rule atLeast(long least) {
        return new Rule(
                "an integer of " + least + " or more",
                between(least, Long.MAX_VALUE).test());
    }

    private static boolean isSelector(Value value) {
        try {
            return value instanceof Value.Text text
                    && !Selector.stored(text.value()).text().isEmpty();
        } catch (SelectorException e) {
            return false;
        }
    }

    private static Rule flag() {
        return new Rule("a boolean", Value.Bool.class::isInstance);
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
