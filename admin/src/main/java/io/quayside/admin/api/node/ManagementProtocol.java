package io.quayside.admin.api.node;

import io.quayside.core.rpc.WireSchema;
import io.quayside.net.SocketTraffic;

/** The wire numbers of the calls by which any node reads another node's figures. A number never changes. */
public final class ManagementProtocol {
    public static final WireSchema SCHEMA = new WireSchema()
            .rpc(120, NodeMonitor.ReadFigures.class, "")
            .rpc(121, NodeMonitor.ReadMemory.class, "")
            .rpc(122, NodeMonitor.ReadSockets.class, "")
            .rpc(123, NodeMonitor.ReadAuditEvents.class, "")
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
