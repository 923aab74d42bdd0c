package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Settings for every queue or exchange whose name matches a pattern.
 *
 * @param definition the settings, by {@link QueueSetting#policyKey}
 */
public record Policy(Id id, NamePattern pattern, Scope scope, long priority, Map<String, Value> definition) {
    /** One policy of each kind applies to a queue. An operator's policy caps what users ask for. */
    public enum Kind {
        USER,
        OPERATOR
    }

    public record Id(Kind kind, String name) {
        public String describeIn(String vhost) {
            return this + " in vhost '" + vhost + "'";
        }

        @Override
        public String toString() {
            return (kind == Kind.OPERATOR ? "operator policy '" : "policy '") + name + "'";
        }
    }

    public enum Scope {
        ALL,
        EXCHANGES,
        QUEUES,
        CLASSIC_QUEUES,
        QUORUM_QUEUES,
        STREAMS
    }

    private static final Set<QueueSetting> FOR_USERS_AND_OPERATORS = EnumSet.of(
            QueueSetting.EXPIRES,
            QueueSetting.MESSAGE_TTL,
            QueueSetting.MAX_LENGTH,
            QueueSetting.MAX_LENGTH_BYTES,
            QueueSetting.OVERFLOW,
            QueueSetting.DELIVERY_LIMIT,
            QueueSetting.DELAYED_RETRY_TYPE,
            QueueSetting.DELAYED_RETRY_MIN,
            QueueSetting.DELAYED_RETRY_MAX,
            QueueSetting.QUEUE_VERSION,
            QueueSetting.MAX_IN_MEMORY_LENGTH,
            QueueSetting.MAX_IN_MEMORY_BYTES);
    private static final Set<QueueSetting> FOR_USERS_ONLY = EnumSet.of(
            QueueSetting.DEAD_LETTER_EXCHANGE,
            QueueSetting.DEAD_LETTER_ROUTING_KEY,
            QueueSetting.DEAD_LETTER_STRATEGY,
            QueueSetting.CONSUMER_TIMEOUT,
            QueueSetting.NACK_COUNTS_AS_FAILURE,
            QueueSetting.DEDUPLICATE_BY_HEADER,
            QueueSetting.MAX_AGE,
            QueueSetting.STREAM_SEGMENT_BYTES,
            QueueSetting.STREAM_FILTER_BYTES,
            QueueSetting.QUEUE_MODE);

    // RabbitMQ ignores a whole policy if it has a key that the queue's type lacks. Applying the rest of such a policy
    // here could expire or drop messages that RabbitMQ kept.
    private static final Pattern NOT_FOR_CLASSIC = Pattern.compile(
            "delivery-limit|dead-letter-strategy|max-in-memory-.*|target-group-size|max-age|stream-.*|initial-cluster-size");
    private static final Pattern NOT_FOR_QUORUM =
            Pattern.compile("queue-mode|queue-master-locator|ha-.*|max-age|stream-.*|initial-cluster-size");
    private static final Pattern NOT_FOR_STREAMS = Pattern.compile(
            "expires|message-ttl|dead-letter-.*|max-length|max-in-memory-.*|max-priority|overflow|queue-mode|delivery-limit"
                    + "|ha-.*|queue-master-locator|target-group-size");

    /** The keys that have no effect here. */
    List<String> unsupportedKeys(AliasRules aliases) {
        Predicate<String> isForUsers = key -> key.equals(ExchangeDefinition.ALTERNATE)
                || HeaderIdRetention.KEYS.contains(key)
                || StreamRetention.ARCHIVE_KEYS.contains(key)
                || aliases.policyKeys().contains(key);
        return definition.keySet().stream()
                .filter(key -> setting(key).isEmpty() && !(id.kind() == Kind.USER && isForUsers.test(key)))
                .sorted()
                .toList();
    }

    /** What is wrong with the value of a supported key, if anything. */
    Optional<String> objection(AliasRules aliases) {
        if (!(definition.getOrDefault(ExchangeDefinition.ALTERNATE, Value.of("")) instanceof Value.Text)) {
            return Optional.of(ExchangeDefinition.ALTERNATE + " is not a string");
        }
        return definition.entrySet().stream()
                .flatMap(entry -> setting(entry.getKey())
                        .flatMap(setting -> setting.objection(inRange(setting, entry.getValue())))
                        .map(why -> entry.getKey() + " " + why)
                        .stream())
                .findFirst()
                .or(() -> DelayedRetry.objection(queueSettings()))
                .or(() -> HeaderIdRetention.objection(definition))
                .or(() -> StreamRetention.objectionToArchive(definition))
                .or(() -> aliases.objection(definition));
    }

    Map<QueueSetting, Value> queueSettings() {
        Map<QueueSetting, Value> settings = new EnumMap<>(QueueSetting.class);
        definition.forEach((key, value) ->
                setting(key).ifPresent(setting -> settings.put(setting, inRange(setting, value))));
        return settings;
    }

    public boolean covers(ExchangeDefinition exchange) {
        return (scope == Scope.ALL || scope == Scope.EXCHANGES) && pattern.isFoundIn(exchange.name());
    }

    public boolean covers(QueueDefinition queue) {
        return names(queue) && keyThatExcludes(queue).isEmpty();
    }

    /** True if the scope and the pattern take in the queue, whatever the keys are. */
    public boolean names(QueueDefinition queue) {
        Scope ofItsType =
                queue.isStream() ? Scope.STREAMS : queue.isQuorum() ? Scope.QUORUM_QUEUES : Scope.CLASSIC_QUEUES;
        return (scope == Scope.ALL || scope == Scope.QUEUES || scope == ofItsType) && pattern.isFoundIn(queue.name());
    }

    /** A key that the queue's type lacks, because of which the queue ignores the whole policy. */
    public Optional<String> keyThatExcludes(QueueDefinition queue) {
        if (StreamRetention.ARCHIVE_KEYS.containsAll(definition.keySet())) {
            // It would do nothing for a queue of the exchange's name, except to displace that queue's own policy.
            return definition.keySet().stream().findFirst();
        }
        Pattern foreignKeys = queue.isStream() ? NOT_FOR_STREAMS : queue.isQuorum() ? NOT_FOR_QUORUM : NOT_FOR_CLASSIC;
        return definition.keySet().stream()
                .filter(foreignKeys.asMatchPredicate())
                .findFirst();
    }

    /** RabbitMQ limits these times as arguments but not in policies, where people write a huge time to mean "never". */
    private static Value inRange(QueueSetting setting, Value value) {
        boolean isTime = setting == QueueSetting.MESSAGE_TTL || setting == QueueSetting.EXPIRES;
        return isTime && value instanceof Value.Int millis
                ? Value.of(Math.min(millis.value(), QueueSetting.TEN_YEARS_MILLIS))
                : value;
    }

    private Optional<QueueSetting> setting(String key) {

        return Stream.concat(
                        FOR_USERS_AND_OPERATORS.stream(),
                        id.kind() == Kind.USER ? FOR_USERS_ONLY.stream() : Stream.empty())
                .filter(setting -> setting.policyKey().equals(key))
                .findFirst();
    }
}
