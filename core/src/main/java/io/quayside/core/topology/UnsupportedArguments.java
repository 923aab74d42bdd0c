package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The queue arguments that RabbitMQ or one of its common plugins obeys, and that would have no effect here. */
public final class UnsupportedArguments {

    private static final List<Argument> ALL = List.of(
            new Argument(
                    "x-consumer-disconnected-timeout",
                    "it is not supported: a consumer's messages go back as soon as its connection ends"),
            new Argument("x-member-placement-tag", "it is not supported: a queue is on the nodes of its vhost"));

    private record Argument(String name, String reason) {}

    private UnsupportedArguments() {}

    /** The unsupported arguments that the queue states, each with the reason. */
    public static Map<String, String> in(QueueDefinition queue) {
        Map<String, String> found = new LinkedHashMap<>();
        for (Argument argument : ALL) {
            if (queue.settings().containsKey(argument.name())) {
                found.put(argument.name(), argument.reason());
            }
        }
        for (QueueSetting setting : QueueSetting.values()) {
            if (setting.isOnlyForStreams() && !queue.isStream() && queue.stated(setting) != null) {
                found.put(setting.key(), "it is only for streams");
            }
        }
        return found;
    }

    public static QueueDefinition removedFrom(QueueDefinition queue) {
        Map<String, Value> settings = new LinkedHashMap<>(queue.settings());
        settings.keySet().removeAll(in(queue).keySet());
        return queue.withSettings(settings);
    }
}
