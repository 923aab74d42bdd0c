package io.quayside.bridge.migration.remote;

import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.util.Map;
import java.util.Optional;

/**
 * A queue on RabbitMQ.
 *
 * @param whyUnavailable why RabbitMQ cannot serve the queue now
 */
public record RabbitQueue(QueueDefinition definition, boolean isStream, Optional<String> whyUnavailable) {
    public String name() {
        return definition.name();
    }

    /** A stream need not state its type, if that is its vhost's default. */
    public QueueDefinition definitionWithType() {
        return isStream
                ? definition.withChanges(Map.of(QueueSetting.QUEUE_TYPE.key(), Value.of(QueueSetting.STREAM)))
                : definition;
    }

    public boolean isProxy() {
        return definition.settings().containsKey(HelperNames.PROXY_ARGUMENT);
    }

    public boolean isProxyOfExclusive() {
        return new Value.Bool(true).equals(definition.settings().get(HelperNames.PROXY_ARGUMENT));
    }

    /** Such a queue is consumed from for as long as Quayside has its other half, and not only while it has messages. */
    public boolean isDrained() {
        return isProxy() || definition.autoDelete();
    }

    /** False if the queue's messages can be read only by its owner. */
    public boolean isShareable() {
        return !definition.exclusive();
    }
}
