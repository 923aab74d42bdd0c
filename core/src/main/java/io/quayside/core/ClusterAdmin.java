package io.quayside.core;

import io.quayside.core.report.Damage;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A cluster, as its operator sees and changes it. A change is stored at once, and carried out in the background. */
public interface ClusterAdmin {
    /**
     * The cluster as this node sees it.
     *
     * @param register the Raft group that stores the cluster's metadata: users, permissions and the placement of vhosts
     */
    record Status(String self, List<Node> nodes, Group register, List<Group> vhosts) {
        public Stream<Group> groups() {
            return Stream.concat(Stream.of(register), vhosts.stream());
        }

        public Stream<Node> peers() {
            return nodes.stream().filter(node -> !node.name().equals(self));
        }

        /** The names of the vhosts that have no leader. */
        public Stream<String> leaderless() {
            return vhosts.stream().filter(group -> group.leader().isEmpty()).map(Group::name);
        }

        public Stream<Damage> damage() {
            return vhosts.stream().flatMap(vhost -> vhost.damage().stream());
        }
    }

    record Node(String name, String address, boolean reachable) {}

    /**
     * One Raft group.
     *
     * @param leader empty while the group has no leader
     * @param planned the nodes that should hold a copy, starting with the node that should lead
     * @param isPinned whether an operator has chosen that node, so that load does not move the lead
     * @param voters the nodes that do hold a copy
     * @param current the voters that answer and are up to date
     * @param damage the copies that are out of service, on the nodes that answer
     */
    record Group(
            String name,
            String leader,
            List<String> planned,
            boolean isPinned,
            List<String> voters,
            List<String> current,
            List<Damage> damage) {
        public boolean isSettled() {
            return damage.isEmpty()
                    && leader.equals(planned.get(0))
                    && Set.copyOf(voters).equals(Set.copyOf(planned))
                    && current.size() == voters.size();
        }

        public boolean needs(String node) {
            return current.contains(node) && 2 * (current.size() - 1) <= voters.size();
        }
    }

    Status status();

    /** True if a quorum of the metadata group answers, and none of those nodes has newer metadata than this node. */
    boolean isRegisterCurrent();

    /** The node that leads the vhost, or else the node that should. */
    String nodeOf(String vhost);

    /** Runs a request on another node, which must answer within {@code timeout}. */
    <R> R call(String node, RpcRequest<R> request, Duration timeout) throws IOException;

    void add(String node, String address) throws IOException;

    void remove(String node) throws IOException;

    /** Makes {@code node} the vhost's preferred leader, and pins the lead there. */
    void transfer(String vhost, String node) throws IOException;

    void unpin(String vhost) throws IOException;

    /** This node's own copies that are out of service. */
    List<Damage> ownDamage();

    /** Has {@code node} set its damaged copy of the vhost aside and fetch a fresh copy. Returns where the old files are. */
    String repair(String vhost, String node) throws IOException;
}
