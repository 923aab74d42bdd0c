package io.quayside.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

@Execution(ExecutionMode.CONCURRENT)
class NewGroupTest {
    private static final String ON_APPEND = "RaftServerImpl.appendEntries";

    @TempDir
    Path root;

    /** The term in which each group's founder first gave other nodes a vote. */
    private final Map<UUID, Long> firstTerms = new ConcurrentHashMap<>();

    @Test
    @ResourceLock(ON_APPEND)
    void aGroupServesThoughItsFounderLosesTheLeadWhileGivingOthersAVote() throws Exception {
        try (ThreeNodes nodes = new ThreeNodes(root)) {
            CodeInjectionForTesting.put(ON_APPEND, (node, leader, arguments) -> {
                failInFirstTerm((AppendEntriesRequestProto) arguments[1], nodes);
                return true;
            });
            try {
                List<String> vhosts = List.of("v1", "v2", "v3", "v4");
                nodes.broker("a").change(catalog -> catalog.withVhosts(vhosts, Map.of()));
                nodes.awaitSettled();

                assertThat(firstTerms).hasSameSizeAs(vhosts);
            } finally {
                CodeInjectionForTesting.remove(ON_APPEND);
            }
        }
    }

    @Test
    @ResourceLock(ON_APPEND)
    void aGroupServesThoughItsSecondVoterRestartsHalfWayThroughBeingAdded() throws Exception {
        try (ThreeNodes nodes = new ThreeNodes(root)) {
            AtomicReference<String> secondVoter = new AtomicReference<>();
            CodeInjectionForTesting.put(ON_APPEND, (node, leader, arguments) -> {
                AppendEntriesRequestProto append = (AppendEntriesRequestProto) arguments[1];
                if (isSentForVhost(append, nodes)
                        && (secondVoter.get() != null || completesChangeToTwoVoters(append))) {
                    secondVoter.compareAndSet(null, node.toString());
                    throw new IllegalStateException("the network has failed");
                }
                return true;
            });
            try {
                nodes.broker("a").change(catalog -> catalog.withVhosts(List.of("v1"), Map.of()));
                ThreeNodes.await().until(() -> secondVoter.get() != null);
                nodes.stop(secondVoter.get());
                ThreeNodes.await().until(() -> nodes.group("a", "v1").leader().isEmpty());
            } finally {
                CodeInjectionForTesting.remove(ON_APPEND);
            }

            nodes.start(secondVoter.get());
            nodes.awaitSettled();

            assertThat(nodes.group("a", "v1").voters()).containsExactly("a", "b", "c");
        }
    }

    private static boolean completesChangeToTwoVoters(AppendEntriesRequestProto append) {
        return append.getEntriesList().stream()
                .map(LogEntryProto::getConfigurationEntry)
                .anyMatch(voters -> voters.getPeersCount() == 2 && voters.getOldPeersCount() == 0);
    }

    /** The new members have caught up, but never hear that they have a vote. */
    private void failInFirstTerm(AppendEntriesRequestProto append, ThreeNodes nodes) {
        long term = append.getLeaderTerm();
        if (!append.getInitializing()
                && isSentForVhost(append, nodes)
                && firstTerms.computeIfAbsent(groupOf(append), first -> term) == term) {
            throw new IllegalStateException("the network has failed");
        }
    }

    /**
     * Leaves out other tests' clusters, which share this JVM. Also leaves out the heartbeat that a second voter gives
     * itself, which crosses no network and has a commit index of -1.
     */
    private static boolean isSentForVhost(AppendEntriesRequestProto append, ThreeNodes nodes) {
        return append.getLeaderCommit() >= 0
                && nodes.node("a").metadataStore.get().vhostOf(groupOf(append)).isPresent();
    }

    private static UUID groupOf(AppendEntriesRequestProto append) {
        return ProtoUtils.toRaftGroupId(append.getServerRequest().getRaftGroupId())
                .getUuid();
    }
}
