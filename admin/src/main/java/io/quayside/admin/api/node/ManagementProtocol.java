package io.quayside.admin.api.node;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.history.HistoryQuery;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.tenant.LimitUsage;
import io.quayside.net.SocketTraffic;

/** The wire numbers of the calls by which any node reads another node's figures. A number never changes. */
public final class ManagementProtocol {
    public static final WireSchema SCHEMA = new WireSchema()
            .rpc(120, NodeMonitor.ReadFigures.class, "")
            .rpc(121, NodeMonitor.ReadMemory.class, "")
            .rpc(122, NodeMonitor.ReadSockets.class, "")
            .rpc(123, NodeMonitor.ReadAuditEvents.class, "")
            .rpc(124, NodeMonitor.ReadLimitUsage.class, "")
            .rpc(130, HistoryQuery.class, "1:vhost 2:resource 3:afterSecond 4:untilSecond 5:stepSeconds")
            .record(HistoryQuery.Point.class, "1:sampledAt 2:sample")
            .record(
                    TrafficSample.class,
                    "1:ready 2:leased 3:delayed 4:published 5:delivered 6:redelivered 7:acknowledged")
            .record(LimitUsage.class, "1:limit 2:tenant 3:used 4:timesReached")
            .enumeration(
                    TenantLimit.class,
                    "1:VHOST_CONNECTIONS 2:VHOST_QUEUES 3:VHOST_STORED_BYTES 4:USER_CONNECTIONS"
                            + " 5:USER_CHANNELS 6:USER_PUBLISH_RATE")
            .record(
                    NodeFigures.class,
                    "1:name 2:pid 3:uptimeMillis 4:processors 5:heapBytes 6:files 7:sockets 8:threads"
                            + " 9:garbageCollections 10:freeDiskBytes 11:reservedDiskBytes 12:hasMemoryAlarm"
                            + " 13:hasDiskAlarm 14:events")
            .record(NodeFigures.Usage.class, "1:used 2:limit")
            .record(NodeMemory.class, "1:bytesByHeading 2:usedBytes 3:allocatedBytes 4:residentBytes")
            .record(SocketTraffic.class, "1:bytesRead 2:bytesWritten 3:reads 4:writes 5:unsentBytes");

    private ManagementProtocol() {}
}
