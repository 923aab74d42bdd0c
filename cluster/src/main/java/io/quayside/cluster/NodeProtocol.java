package io.quayside.cluster;

import io.quayside.cluster.control.LeaderLoadMonitor;
import io.quayside.cluster.control.MetadataProposer;
import io.quayside.cluster.control.ReplicaRepairs;
import io.quayside.cluster.forward.ClientTunnels;
import io.quayside.cluster.gossip.NodeIdentity;
import io.quayside.cluster.gossip.NodeReport;
import io.quayside.cluster.gossip.UserActivityExchange;
import io.quayside.cluster.link.Greeting;
import io.quayside.cluster.link.LinkProtocol;
import io.quayside.cluster.link.RpcResponse;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.raft.RaftProtocol;
import io.quayside.cluster.remote.RemoteProtocol;
import io.quayside.core.api.Alarm;
import io.quayside.core.disk.KeyId;
import io.quayside.core.rpc.WireCodec;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.tenant.UserActivity;
import io.quayside.net.ClientOrigin;
import io.quayside.net.Forwarder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/**
 * Everything that nodes send each other, and its version. Calls 1 to 19 are Raft's, 20 to 39 are the cluster's own, and
 * 40 to 59 are for remote vhosts. Other modules number their calls from 100.
 */
public final class NodeProtocol {
    /** Rises in a release that adds a field, a constant or a call. */
    static final int VERSION = 1;

    /**
     * The oldest version that this release can talk to. It must cover the previous release, or upgrades could not roll.
     */
    static final int OLDEST_VERSION = 1;

    private NodeProtocol() {}

    public static LinkProtocol of(String node, WireSchema otherCalls) {
        return new LinkProtocol(
                new Greeting(node, OLDEST_VERSION, VERSION), new WireCodec(schema().include(otherCalls)));
    }

    public static WireSchema schema() {
        return new WireSchema()
                .include(RpcResponse.SCHEMA)
                .include(RaftProtocol.SCHEMA)
                .include(RemoteProtocol.SCHEMA)
                .rpc(20, NodeReport.Hello.class, "1:from 2:hasCluster")
                .rpc(21, NodeReport.Poll.class, "1:hello 2:knownRevision")
                .rpc(22, MetadataStore.Fetch.class, "")
                .rpc(23, MetadataStore.Push.class, "1:metadata")
                .rpc(24, MetadataProposer.Propose.class, "1:metadata")
                .rpc(25, ReplicaRepairs.VerifySnapshot.class, "1:group")
                .rpc(26, ReplicaRepairs.SetAside.class, "1:group")
                .rpc(27, ClientTunnels.OpenTunnel.class, "1:vhost 2:listenerType 3:origin")
                .rpc(28, PeerKeys.Ask.class, "")
                .rpc(29, UserActivityExchange.Read.class, "")
                .rpc(30, LeaderLoadMonitor.ReadWork.class, "")
                .record(UserActivity.class, "1:connections 2:channels 3:limitedMessages")
                .record(PeerKeys.Keys.class, "1:written 2:known")
                .record(KeyId.class, "1:value")
                .record(
                        NodeReport.class,
                        "1:identity 2:clusterId 3:metadataVersion 4:peers 5:hasServerData 6:reachableNodes 7:isStable"
                                + " 8:isShortOfSpace 9:groups 10:alarms 11:damaged")
                .record(NodeReport.Revision.class, "1:number 2:report")
                .record(NodeIdentity.class, "1:node 2:diskId")
                .enumeration(Alarm.class, "1:MEMORY 2:DISK")
                .enumeration(Forwarder.ListenerType.class, "1:AMQP 2:SQS")
                .record(ClientOrigin.class, "1:peer 2:local 3:tlsVersion 4:certifiedName 5:user")
                .record(SocketAddressFields.class, "1:address 2:port")
                .adapt(
                        InetSocketAddress.class,
                        SocketAddressFields.class,
                        SocketAddressFields::of,
                        SocketAddressFields::toAddress);
    }

    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    private record SocketAddressFields(byte[] address, int port) {
        static SocketAddressFields of(InetSocketAddress socket) {
            return new SocketAddressFields(socket.getAddress().getAddress(), socket.getPort());
        }

        InetSocketAddress toAddress() {
            try {
                return new InetSocketAddress(InetAddress.getByAddress(address), port);
            } catch (UnknownHostException e) {
                throw new IllegalArgumentException("an address has the wrong length", e);
            }
        }
    }
}
