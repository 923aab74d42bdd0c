package io.quayside.bridge;

import io.quayside.bridge.migration.Migration;
import io.quayside.bridge.pump.Meter;
import io.quayside.bridge.spec.BridgeSpec;
import org.jspecify.annotations.Nullable;

/**
 * A bridge at one moment, with no secret in it.
 *
 * @param kind {@code bridge}, {@code migration} or {@code subscription}
 */
public record BridgeStatus(
        BridgeSpec.Id id,
        String kind,
        String from,
        String to,
        String park,
        Meter.State state,
        long backlog,
        Meter.Reading reading,
        BridgeSpec.@Nullable Phase phase,
        Migration.@Nullable Progress progress) {}
