package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param exclusive whether the queue belongs to one connection, and goes with it
 * @param autoDelete whether the queue goes when its last consumer does
 * @param settings what was stated, by {@link QueueSetting#key}; other keys are kept and have no effect
 */
public record QueueDefinition(
        String name, Door maker, boolean durable, boolean exclusive, boolean autoDelete, Map<String, Value> settings) {

    /** How long SQS keeps a message where no retention is stated. */
    public static final long SQS_RETENTION_MILLIS = Duration.ofDays(4).toMillis();

    /** Where dead letters go that no queue takes. */
    public static final String PARKED = "quayside.parked";

    /** What an AMQP 0-9-1 client consumes from for direct replies. The queue behind it has this, a dot and a secret. */
    public static final String REPLY_TO = "amq.rabbitmq.reply-to";

    public static QueueDefinition durable(String name, Door maker, Map<String, Value> settings) {
        return new QueueDefinition(name, maker, true, false, false, settings);
    }

    public Resource resource() {
        return Resource.queue(name);
    }

    public boolean isQuorum() {
        return QueueSetting.QUORUM.equals(text(QueueSetting.QUEUE_TYPE));
    }

    public boolean takesReplies() {
        return name.startsWith(REPLY_TO);
    }

    /** Whether the server made it for a purpose that no policy may spoil. */
    boolean isServersOwn() {
        return maker == Door.NONE || takesReplies();
    }

    public QueueDefinition with(Map<String, Value> newSettings) {
        return new QueueDefinition(name, maker, durable, exclusive, autoDelete, newSettings);
    }

    public boolean survivesRestart() {
        return durable && !exclusive;
    }

    public @Nullable Value stated(QueueSetting setting) {
        return settings.get(setting.key());
    }

    /** The stated value, else the default. */
    public @Nullable Value effective(QueueSetting setting) {
        if (setting == QueueSetting.MESSAGE_TTL && maker == Door.SQS) {
            return settings.getOrDefault(setting.key(), Value.of(SQS_RETENTION_MILLIS));
        }
        Value stated = stated(setting);
        return stated != null ? stated : setting.fallback();
    }

    /** The effective value of a numeric setting, or 0 where it has none. */
    public long number(QueueSetting setting) {
        return effective(setting) instanceof Value.Int number ? number.value() : 0;
    }

    public @Nullable String text(QueueSetting setting) {
        return effective(setting) instanceof Value.Text text ? text.value() : null;
    }

    public boolean flag(QueueSetting setting) {
        return effective(setting) instanceof Value.Bool flag && flag.value();
    }
}
