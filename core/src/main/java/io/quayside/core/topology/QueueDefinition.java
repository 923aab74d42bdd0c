package io.quayside.core.topology;

import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Value;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * @param exclusive the queue belongs to one connection, and is deleted with it
 * @param autoDelete the queue is deleted when its last consumer leaves
 * @param settings the stated settings, by {@link QueueSetting#key}. Other keys are kept, and have no effect
 */
public record QueueDefinition(
        String name,
        QueuePreset preset,
        boolean durable,
        boolean exclusive,
        boolean autoDelete,
        Map<String, Value> settings) {

    /** The retention of a queue with {@link QueuePreset.Option#RETENTION} that states none. */
    public static final long DEFAULT_RETENTION_MILLIS = Duration.ofDays(4).toMillis();

    /** The queue for dead letters that no other queue takes. */
    public static final String PARKED = "quayside.parked";

    /** The setting that holds a queue's declared settings, once another protocol has changed them. */
    private static final String AS_DECLARED = "x-declared-arguments";

    /** The name that a client consumes from for direct replies. The real queue's name adds a dot and a secret to it. */
    public static final String REPLY_TO = "amq.rabbitmq.reply-to";

    public static QueueDefinition durable(String name, QueuePreset maker, Map<String, Value> settings) {
        return new QueueDefinition(name, maker, true, false, false, settings);
    }

    public Resource resource() {
        return Resource.queue(name);
    }

    public boolean has(QueuePreset.Option option) {
        return preset.has(option);
    }

    public boolean isHidden() {
        return has(QueuePreset.Option.HIDDEN);
    }

    public boolean isQuorum() {
        return QueueSetting.QUORUM.equals(text(QueueSetting.QUEUE_TYPE));
    }

    public boolean isStream() {
        return QueueSetting.STREAM.equals(text(QueueSetting.QUEUE_TYPE));
    }

    /** As {@link QueueSetting#QUEUE_TYPE} has it. */
    public String type() {
        return isStream() ? QueueSetting.STREAM : isQuorum() ? QueueSetting.QUORUM : QueueSetting.CLASSIC;
    }

    public boolean isFifo() {
        return flag(QueueSetting.FIFO);
    }

    /** How long the queue keeps a message whose format has a default retention. Empty if it keeps it for ever. */
    public OptionalLong retentionMillis() {
        return millis(effective(QueueSetting.MESSAGE_TTL), stated(QueueSetting.RETENTION));
    }

    /** How long the queue keeps any other message. The default must not expire what its producer expects to be kept. */
    OptionalLong statedRetentionMillis() {
        return millis(stated(QueueSetting.MESSAGE_TTL), stated(QueueSetting.RETENTION));
    }

    /**
     * True if a message of this format follows later changes of the retention. Otherwise its expiry is fixed on
     * arrival.
     */
    public boolean usesRetention(MessageFormat format) {
        return stated(QueueSetting.RETENTION) != null
                || (has(QueuePreset.Option.RETENTION)
                        && (format.has(MessageFormat.Option.DEFAULT_RETENTION)
                                || stated(QueueSetting.MESSAGE_TTL) != null));
    }

    /** Moves a stated time to live to {@link QueueSetting#RETENTION}. */
    public QueueDefinition withTtlAsRetention() {
        Map<String, Value> changed = new LinkedHashMap<>(settings);
        Optional.ofNullable(changed.remove(QueueSetting.MESSAGE_TTL.key()))
                .ifPresent(millis -> changed.put(QueueSetting.RETENTION.key(), millis));
        return withSettings(changed);
    }

    /** Adds or replaces these settings. A setting whose value is {@link Value.Null} is removed. */
    public QueueDefinition withChanges(Map<String, Value> changes) {
        Map<String, Value> changed = new LinkedHashMap<>(settings);
        changes.forEach((key, value) ->
                changed.compute(key, (same, earlier) -> value instanceof Value.Null ? null : value));
        return withSettings(changed);
    }

    /**
     * Keeps the settings that {@code earlier} was declared with, if a client declared it in full and these differ. A tool
     * such as Terraform deletes a queue whose arguments do not read back as it declared them.
     */
    public QueueDefinition rememberingDeclaration(QueueDefinition earlier) {
        return earlier.has(QueuePreset.Option.DECLARED_IN_FULL) && !settings.equals(earlier.settings)
                ? withChanges(Map.of(AS_DECLARED, new Value.Table(earlier.declaredSettings())))
                : this;
    }

    /** The settings without the changes that another protocol has made since the declaration. */
    public Map<String, Value> declaredSettings() {
        return settings.get(AS_DECLARED) instanceof Value.Table declared ? declared.fields() : settings;
    }

    /** The settings in force. */
    public Map<String, Value> currentSettings() {
        return withChanges(Map.of(AS_DECLARED, new Value.Null())).settings;
    }

    public QueueDefinition withName(String newName) {
        return new QueueDefinition(newName, preset, durable, exclusive, autoDelete, settings);
    }

    public boolean isDirectReplyQueue() {
        return name.startsWith(REPLY_TO);
    }

    /** True if the server created the queue for its own purpose, so that no policy may apply to it. */
    public boolean isInternal() {
        return isHidden() || isDirectReplyQueue() || PeerQueues.includes(name);
    }

    public QueueDefinition withSettings(Map<String, Value> newSettings) {
        return new QueueDefinition(name, preset, durable, exclusive, autoDelete, newSettings);
    }

    public boolean survivesRestart() {
        return durable && !exclusive;
    }

    public @Nullable Value stated(QueueSetting setting) {
        return settings.get(setting.key());
    }

    /** The stated value, else the default. */
    public @Nullable Value effective(QueueSetting setting) {
        if (setting == QueueSetting.MESSAGE_TTL && has(QueuePreset.Option.RETENTION)) {
            return settings.getOrDefault(setting.key(), Value.of(DEFAULT_RETENTION_MILLIS));
        }
        Value stated = stated(setting);
        return stated != null ? stated : setting.defaultValue();
    }

    /** The effective value of a numeric setting, or 0 if it has none. */
    public long number(QueueSetting setting) {
        return effective(setting) instanceof Value.Int number ? number.value() : 0;
    }

    public @Nullable String text(QueueSetting setting) {
        return effective(setting) instanceof Value.Text text ? text.value() : null;
    }

    public boolean flag(QueueSetting setting) {
        return effective(setting) instanceof Value.Bool flag && flag.value();
    }

    private static OptionalLong millis(@Nullable Value one, @Nullable Value other) {
        long lower = Math.min(QueueRules.limit(one), QueueRules.limit(other));
        return lower == QueueRules.NO_LIMIT ? OptionalLong.empty() : OptionalLong.of(lower);
    }
}
