package io.quayside.core.report;

import io.quayside.core.topology.Resource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has changed in a vhost since its last sample.
 *
 * @param isComplete every queue that is not listed is empty. Otherwise it is as it last was
 * @param totals null if they have not changed
 */
public record VhostSample(boolean isComplete, @Nullable TrafficSample totals, List<Change> changes) {
    public static final VhostSample UNCHANGED = new VhostSample(false, null, List.of());

    public record Change(Resource resource, TrafficSample sample) {}
}
