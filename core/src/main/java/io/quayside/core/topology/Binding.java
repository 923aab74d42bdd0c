package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Map;

public record Binding(String exchange, String queue, String key, Map<String, Value> arguments) {}
