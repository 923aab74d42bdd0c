package io.quayside.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class NewGroupTest {
    private static final String ON_APPEND = "RaftServerImpl.appendEntries";

    @TempDir
    Path root;

    /** The term in which each group's founder first gave other nodes a vote. */
    private final Map<UUID, Long> firstTerms = new ConcurrentHashMap<>();

    @Test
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

    /** The new members have caught up, but never hear that they have a vote. Other tests' clusters share this JVM. */
    private void failInFirstTerm(AppendEntriesRequestProto append, ThreeNodes nodes) {
        UUID group = ProtoUtils.toRaftGroupId(append.getServerRequest().getRaftGroupId())
                .getUuid();
        long term = append.getLeaderTerm();
        if (!append.getInitializing()
                && nodes.node("a").metadataStore.get().vhostOf(group).isPresent()
                && firstTerms.computeIfAbsent(group, first -> term) == term) {
            throw new IllegalStateException("the network has failed");
        }
    }
}
