package io.quayside.admin.api.node;

import com.sun.management.UnixOperatingSystemMXBean;
import io.quayside.admin.api.ServerInfo;
import io.quayside.core.Broker;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.report.Figure;
import io.quayside.core.report.RateSampler;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.tenant.LimitUsage;
import io.quayside.net.SocketTraffic;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads this node's figures. It waits for no vhost, so it answers while a disk is stalled. Thread-safe. */
public final class NodeMonitor {
    private final Broker broker;
    private final ServerInfo server;
    private final RunningTotals<VhostEvent> events = new RunningTotals<>();
    private final Map<String, RateSampler> rates = new HashMap<>();

    record ReadFigures() implements RpcRequest<NodeFigures> {}

    record ReadMemory() implements RpcRequest<NodeMemory> {}

    record ReadAuditEvents() implements RpcRequest<List<AuditEvent>> {}

    record ReadLimitUsage() implements RpcRequest<List<LimitUsage>> {}

    /** Asks for the traffic of the node's connections, by their names. */
    public record ReadSockets() implements RpcRequest<Map<String, SocketTraffic>> {}

    public NodeMonitor(Broker broker, ServerInfo server) {
        this.broker = broker;
        this.server = server;
    }

    /** From now on, any node of the cluster can read this one. */
    public void answerCalls() {
        broker.rpcHandlers().register(ReadFigures.class, request -> read());
        broker.rpcHandlers().register(ReadMemory.class, request -> NodeMemory.read(broker.memory()));
        broker.rpcHandlers().register(ReadSockets.class, request -> sockets());
        broker.rpcHandlers().register(ReadLimitUsage.class, request -> broker.tenantUsage());
        broker.rpcHandlers()
                .register(ReadAuditEvents.class, request -> broker.audit().latest());
    }

    public Map<String, SocketTraffic> sockets() {
        return server.connections().traffic(broker.clock().millis());
    }

    public NodeFigures read() throws IOException {
        Runtime jvm = Runtime.getRuntime();
        OptionalLong freeBytes = broker.freeBytes();
        return new NodeFigures(
                server.node(),
                ProcessHandle.current().pid(),
                Duration.between(server.startedAt(), broker.clock().instant()).toMillis(),
                jvm.availableProcessors(),
                new NodeFigures.Usage(sample("heap", jvm.totalMemory() - jvm.freeMemory()), jvm.maxMemory()),
                files(),
                new NodeFigures.Usage(
                        sample("sockets", server.connections().openSockets()),
                        server.connections().maxSockets()),
                sample("threads", ManagementFactory.getThreadMXBean().getThreadCount()),
                sample(
                        "collections",
                        ManagementFactory.getGarbageCollectorMXBeans().stream()
                                .mapToLong(collector -> Math.max(0, collector.getCollectionCount()))
                                .sum()),
                freeBytes.isPresent() ? Optional.of(sample("disk", freeBytes.getAsLong())) : Optional.empty(),
                broker.reservedDiskBytes(),
                hasAlarm(Alarm.MEMORY),
                hasAlarm(Alarm.DISK) || broker.isShortOfSpace(),
                events());
    }

    private boolean hasAlarm(Alarm alarm) {
        return broker.localVhosts().stream().anyMatch(vhost -> vhost.alarm() == alarm);
    }

    /** Clients decode the limit as 32 bits. Windows has no such figures, and gets the sockets alone. */
    private NodeFigures.Usage files() {
        if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                && unix.getMaxFileDescriptorCount() > 0) {
            return new NodeFigures.Usage(
                    sample("files", unix.getOpenFileDescriptorCount()),
                    Math.min(unix.getMaxFileDescriptorCount(), Integer.MAX_VALUE));
        }
        return new NodeFigures.Usage(sample("files", server.connections().openSockets()), Integer.MAX_VALUE);
    }

    private Map<VhostEvent, Figure> events() {
        for (LocalVhost vhost : broker.localVhosts()) {
            vhost.events()
                    .read(broker.clock().millis())
                    .forEach((event, figure) -> events.note(vhost, event, figure.value()));
        }
        return Stream.of(VhostEvent.values())
                .collect(Collectors.toMap(event -> event, event -> sample(event.name(), events.total(event))));
    }

    private synchronized Figure sample(String name, long value) {
        return rates.computeIfAbsent(name, first -> new RateSampler())
                .read(value, broker.clock().millis());
    }
}
