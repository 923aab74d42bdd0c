package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A vhost's policies, and RabbitMQ's rules of precedence between policies and declared arguments. */
public final class Policies {
    private static final Comparator<Policy> HIGHEST_PRIORITY_FIRST = Comparator.comparingLong(Policy::priority)
            .reversed()
            .thenComparing(policy -> policy.id().name());

    /** An operator may limit the parked queue. Any other setting could send parked messages round in circles. */
    private static final Set<QueueSetting> CAPS_ON_PARKED =
            Set.of(QueueSetting.MESSAGE_TTL, QueueSetting.MAX_LENGTH, QueueSetting.MAX_LENGTH_BYTES);

    private final Map<Policy.Id, Policy> byId = new LinkedHashMap<>();
    private final AliasRules aliases;
    private boolean anyDialect;

    private @Nullable QueueRules lastRules;

    public Policies(AliasRules aliases) {
        this.aliases = aliases;
    }

    /** What is wrong with the value of a supported key, if anything. */
    public Optional<String> objection(Policy policy) {
        return policy.objection(aliases);
    }

    public List<String> unsupportedKeys(Policy policy) {
        return policy.unsupportedKeys(aliases);
    }

    public void set(Policy policy) {
        byId.put(policy.id(), policy);
        lookForDialects();
    }

    public void clear(Policy.Id id) {
        byId.remove(id);
        lookForDialects();
    }

    public @Nullable Policy find(Policy.Id id) {
        return byId.get(id);
    }

    public Collection<Policy> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    /** The exchange that takes the messages which {@code exchange} cannot route. The argument beats the policy. */
    public @Nullable String alternateOf(ExchangeDefinition exchange) {
        if (exchange.name().equals(ExchangeDefinition.EVENTS)) {
            // A policymaker could otherwise divert events, which are only for administrators.
            return null;
        }
        Value named = highestPriority(Policy.Kind.USER, policy -> policy.covers(exchange))
                .map(policy -> policy.definition().get(ExchangeDefinition.ALTERNATE))
                .orElse(null);
        return exchange.arguments().getOrDefault(ExchangeDefinition.ALTERNATE, named) instanceof Value.Text name
                ? name.value()
                : null;
    }

    /** Null unless the exchange deduplicates. As in the plugin, a policy beats the arguments. */
    public @Nullable HeaderIdRetention idRetentionOf(ExchangeDefinition exchange) {
        if (exchange.routingType() != ExchangeType.DEDUPLICATING) {
            return null;
        }
        Map<String, Value> settings = new HashMap<>(exchange.arguments());
        highestPriority(Policy.Kind.USER, policy -> policy.covers(exchange))
                .ifPresent(policy -> settings.putAll(policy.definition()));
        return HeaderIdRetention.of(settings);
    }

    /** Null unless the exchange should have an archive. Events are only for administrators, and so are never archived. */
    public @Nullable StreamRetention archiveOf(ExchangeDefinition exchange, ResourceMetadata metadata) {
        return exchange.name().equals(ExchangeDefinition.EVENTS)
                ? null
                : StreamRetention.ofArchive(
                        highestPriority(Policy.Kind.USER, policy -> policy.covers(exchange))
                                .map(Policy::definition)
                                .orElse(Map.of()),
                        metadata);
    }

    public Alias aliasOf(QueueDefinition queue) {
        return alias(queue.name(), policy -> !queue.isInternal() && policy.covers(queue));
    }

    public Alias aliasOf(ExchangeDefinition exchange) {
        return alias(exchange.name(), policy -> policy.covers(exchange));
    }

    public boolean hasAnyDialect() {
        return anyDialect;
    }

    /**
     * Of two limits, the lower applies. For other settings, an operator's policy beats a user's, and an argument beats
     * both. On a stream, a policy beats an argument.
     */
    /** Queues that are declared alike share one object, which saves memory and cache misses. */
    public QueueRules rulesFor(QueueDefinition queue) {
        QueueRules rules = workOutRules(queue);
        QueueRules last = lastRules;
        if (last != null && last.equals(rules)) {
            return last;
        }
        lastRules = rules;
        return rules;
    }

    private QueueRules workOutRules(QueueDefinition queue) {
        if (byId.isEmpty() || queue.isInternal()) {
            return QueueRules.of(queue);
        }
        boolean isParked = queue.name().equals(QueueDefinition.PARKED);
        Map<QueueSetting, Value> imposed = new EnumMap<>(QueueSetting.class);
        for (Policy.Kind kind :
                isParked ? List.of(Policy.Kind.OPERATOR) : List.of(Policy.Kind.USER, Policy.Kind.OPERATOR)) {
            highestPriority(kind, policy -> policy.covers(queue))
                    .map(Policy::queueSettings)
                    .orElse(Map.of())
                    .forEach((setting, value) -> imposed.merge(setting, value, Policies::lowerElseSecond));
        }
        if (isParked) {
            imposed.keySet().retainAll(CAPS_ON_PARKED);
        } else if (queue.isStream()) {
            imposed.keySet().removeIf(setting -> !setting.appliesToStreams());
        }
        Map<String, Value> settings = new HashMap<>(queue.settings());
        imposed.forEach((setting, value) -> {
            boolean policyWins = queue.isStream()
                    || setting == QueueSetting.DELAYED_RETRY_TYPE
                    || (setting == QueueSetting.OVERFLOW && queue.isQuorum());
            settings.merge(
                    setting.key(),
                    value,
                    (argument, policy) -> policyWins ? policy : lowerElseSecond(policy, argument));
        });
        return QueueRules.of(queue.withSettings(settings));
    }

    public List<Policy> applyingTo(QueueDefinition queue) {
        return queue.isInternal() ? List.of() : applying(policy -> policy.covers(queue));
    }

    /** The user's policy and then the operator's policy, where one applies. */
    public List<Policy> applying(Predicate<Policy> covers) {
        return byId.isEmpty()
                ? List.of()
                : Stream.of(Policy.Kind.values())
                        .flatMap(kind -> highestPriority(kind, covers).stream())
                        .toList();
    }

    /** The combined definition of these policies. */
    public static Map<String, Value> merged(List<Policy> applying) {
        Map<String, Value> merged = new TreeMap<>();
        applying.forEach(policy ->
                policy.definition().forEach((key, value) -> merged.merge(key, value, Policies::lowerElseSecond)));
        return merged;
    }

    private Alias alias(String name, Predicate<Policy> covers) {
        return aliases.aliasOf(
                name,
                highestPriority(Policy.Kind.USER, covers)
                        .map(Policy::definition)
                        .orElse(Map.of()));
    }

    private void lookForDialects() {
        anyDialect = byId.values().stream()
                .anyMatch(policy ->
                        !aliases.aliasOf("", policy.definition()).dialect().isEmpty());
    }

    private Optional<Policy> highestPriority(Policy.Kind kind, Predicate<Policy> covers) {
        return byId.values().stream()
                .filter(policy -> policy.id().kind() == kind)
                .filter(covers)
                .min(HIGHEST_PRIORITY_FIRST);
    }

    private static Value lowerElseSecond(Value first, Value second) {
        return QueueRules.limit(first) < QueueRules.limit(second) ? first : second;
    }
}
