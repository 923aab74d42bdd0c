package io.quayside.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import java.util.List;
import org.junit.jupiter.api.Test;

class VhostLimitTest {
    private final MemoryTree memory = new MemoryTree(MemoryPlan.ofHeap(256 << 20));

    @Test
    void aVhostIsRefusedByNameWhileOtherThingsHoldTheMemory() {
        assertThat(VhostLimit.ofServer(memory, 1).most()).isEqualTo(1024);
        assertThat(VhostLimit.ofThisNode(memory, 1).most()).isEqualTo(256);

        memory.open(Budget.TOPOLOGY).add(memory.plan().totalBytes());

        assertThat(VhostLimit.ofThisNode(memory, 1).most()).isEqualTo(1);
        assertThatThrownBy(() -> VhostLimit.ofServer(memory, 1).check("this server", List.of("/"), List.of("/", "new")))
                .hasMessageStartingWith("vhost 'new' cannot be made");
    }
}
