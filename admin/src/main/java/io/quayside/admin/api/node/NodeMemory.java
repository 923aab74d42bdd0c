package io.quayside.admin.api.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryTree;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A node's memory under RabbitMQ's headings.
 *
 * @param bytesByHeading has only the headings that mean something here
 */
public record NodeMemory(Map<String, Long> bytesByHeading, long usedBytes, long allocatedBytes, long residentBytes) {
    /** Clients need these headings, which are of parts that only RabbitMQ has. */
    private static final List<String> EMPTY_HEADINGS = List.of(
            "atom",
            "connection_channels",
            "connection_writers",
            "metadata_store",
            "metadata_store_ets",
            "metrics",
            "mnesia",
            "other_ets",
            "other_system",
            "queue_slave_procs",
            "quorum_ets",
            "quorum_queue_dlx_procs",
            "stream_queue_coordinator_procs",
            "stream_queue_procs",
            "stream_queue_replica_reader_procs");

    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s*(\\d+) kB");

    static NodeMemory read(MemoryTree budgets) {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        MemoryUsage code = ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage();
        long used = heap.getUsed() + code.getUsed();
        long allocated = heap.getCommitted() + code.getCommitted();
        long resident = readResidentBytes().orElse(allocated);
        Map<String, Long> bytes = new HashMap<>();
        Stream.of(Budget.values())
                .forEach(budget -> bytes.merge(headingOf(budget), budgets.usedBytes(budget), Long::sum));
        long inBudgets = bytes.values().stream().mapToLong(each -> each).sum();
        bytes.put("other_proc", Math.max(0, heap.getUsed() - inBudgets));
        bytes.put("code", code.getUsed());
        bytes.put("allocated_unused", allocated - used);
        bytes.put("reserved_unallocated", Math.max(0, resident - allocated));
        return new NodeMemory(bytes, used, allocated, resident);
    }

    private static String headingOf(Budget budget) {
        return switch (budget) {
            case CONNECTIONS, LOGINS -> "connection_other";
            case SOCKET_BUFFERS, HTTP_REQUESTS -> "connection_readers";
            case MANAGEMENT -> "mgmt_db";
            case BRIDGES, BRIDGE_DELIVERIES -> "plugins";
            case PUBLISHES, DELIVERIES, TRANSACTIONS, BODY_CACHE, TRANSIENT_CACHE -> "binary";
            case PAGE_CACHE, ENTRY_CACHE -> "msg_index";
            case REPLICATION_CACHE -> "quorum_queue_procs";
            default -> "queue_procs";
        };
    }

    /** Empty except on Linux. */
    private static Optional<Long> readResidentBytes() {
        try {
            return RESIDENT.matcher(Files.readString(Path.of("/proc/self/status")))
                    .results()
                    .findFirst()
                    .map(line -> Long.parseLong(line.group(1)) << 10);
        } catch (IOException noSuchFile) {
            return Optional.empty();
        }
    }

    ObjectNode inBytes() {
        ObjectNode json = headings(bytes -> bytes).put("strategy", "allocated");
        json.putObject("total")
                .put("erlang", usedBytes)
                .put("allocated", allocatedBytes)
                .put("rss", residentBytes);
        return json;
    }

    ObjectNode inPercent() {
        double total = (double) Math.max(allocatedBytes, residentBytes);
        return headings(bytes -> (long) Math.ceil(100 * bytes / total)).put("total", 100);
    }

    private ObjectNode headings(LongUnaryOperator unit) {
        ObjectNode json = ApiResponse.object();
        new TreeMap<>(bytesByHeading).forEach((heading, bytes) -> json.put(heading, unit.applyAsLong(bytes)));
        EMPTY_HEADINGS.forEach(heading -> json.put(heading, 0));
        return json;
    }
}
