package io.quayside.admin.api.node;

import io.quayside.core.report.Figure;
import io.quayside.core.report.VhostEvent;
import java.util.Map;
import java.util.Optional;

/**
 * One node at one moment.
 *
 * @param freeDiskBytes empty for a server that runs in memory
 * @param events the totals of all the vhosts that the node has led since it started
 */
public record NodeFigures(
        String name,
        long pid,
        long uptimeMillis,
        int processors,
        Usage heapBytes,
        Usage files,
        Usage sockets,
        Figure threads,
        Figure garbageCollections,
        Optional<Figure> freeDiskBytes,
        long reservedDiskBytes,
        boolean hasMemoryAlarm,
        boolean hasDiskAlarm,
        Map<VhostEvent, Figure> events) {
    public record Usage(Figure used, long limit) {}

    public Figure count(VhostEvent event) {
        return events.getOrDefault(event, Figure.ZERO);
    }
}
