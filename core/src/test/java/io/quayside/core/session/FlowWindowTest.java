package io.quayside.core.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowWindowTest {
    private final MemoryAccount account = new MemoryTree(MemoryPlan.ofHeap(256 << 20)).open(Budget.PUBLISHES, "/");

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 4"})
    void aWindowIsWiderOnACluster(boolean isReplicated, long mebibytes) {
        FlowWindow window = new FlowWindow(account, isReplicated);

        window.add((mebibytes << 20) - 1);
        assertThat(window.isFull()).isFalse();
        window.add(1);
        assertThat(window.isFull()).isTrue();
    }

    @Test
    void aWideWindowNarrowsWhileOtherConnectionsHoldMuchMemory() {
        FlowWindow window = new FlowWindow(account, true);
        window.add(FlowWindow.NARROW_BYTES);
        assertThat(window.isFull()).isFalse();

        account.add(account.allowance() / 2);

        assertThat(window.isFull()).isTrue();
    }
}
