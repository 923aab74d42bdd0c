package io.quayside.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Request;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.AliasRules;
import java.time.InstantSource;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestTableTest {
    @Test
    void everyRequestHasARow() {
        Writer writer = new Writer(
                new VhostSetup(
                        "/",
                        new MemoryJournal(),
                        InstantSource.system(),
                        new SplittableRandom(1),
                        new PlainHeaders(),
                        AliasRules.NONE,
                        new MemoryTree(MemoryPlan.ofHeap(64 << 20)),
                        new AuditTrail(InstantSource.system()),
                        TestVhost.unlimitedQuota()),
                () -> {});

        assertThat(writer.table.types())
                .containsExactlyInAnyOrderElementsOf(recordsOf(Request.class).toList());
    }

    private static Stream<Class<?>> recordsOf(Class<?> type) {
        return type.isRecord()
                ? Stream.of(type)
                : Stream.of(type.getPermittedSubclasses()).flatMap(each -> recordsOf(each));
    }
}
