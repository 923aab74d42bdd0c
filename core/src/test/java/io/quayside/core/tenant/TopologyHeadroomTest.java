package io.quayside.core.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is left for others once a user has declared all that it can. */
class TopologyHeadroomTest {
    private final MemoryTree memory = new MemoryTree(MemoryPlan.ofHeap(16 << 20));

    @AutoClose
    private final TestVhost vhost = new TestVhost(null, memory);

    private static Request<?> queue(String name) {
        return new Request.DeclareQueue(QueueDefinition.durable(name, QueuePreset.DECLARED, Map.of()));
    }

    static Stream<Named<Function<String, Request<?>>>> declarations() {
        return Stream.of(
                Named.of("queues", TopologyHeadroomTest::queue),
                Named.of(
                        "exchanges",
                        name -> new Request.DeclareExchange(ExchangeDefinition.durable(name, ExchangeType.FANOUT))),
                Named.of(
                        "topics",
                        name -> new Request.CreateTopic(
                                name, new MetadataChange(ResourceMetadata.EMPTY, ResourceMetadata.EMPTY))),
                Named.of(
                        "bindings",
                        name -> new Request.Bind(
                                new Binding("amq.direct", Resource.exchange("amq.fanout"), name, Map.of()))));
    }

    /** Skips the check of invariants, which reads the whole topology each time. */
    private static void ask(TestVhost in, TestVhost.Client client, Request<?> request) {
        TestVhost.Answer<?> answer = client.start(request);
        in.runUntil(answer::hasCome);
        answer.get();
    }

    /** Returns how many declarations were accepted. */
    private static int declareUntilRefused(TestVhost in, String user, Function<String, Request<?>> declaration) {
        TestVhost.Client client = in.connectAs(user);
        AtomicInteger accepted = new AtomicInteger();
        VhostTest.assertRefused(
                Refusal.Reason.EXHAUSTED, "no more queues, exchanges or bindings for user '" + user, () -> {
                    while (accepted.get() < 20_000) {
                        ask(in, client, declaration.apply(user + accepted));
                        accepted.incrementAndGet();
                    }
                });
        return accepted.get();
    }

    @ParameterizedTest
    @MethodSource("declarations")
    void oneUserGetsNearlyAllAndEachLaterUserAndVhostStillGetsSome(Function<String, Request<?>> declaration) {
        declareUntilRefused(vhost, "greedy", declaration);
        assertThat(memory.usedBytes(Budget.TOPOLOGY))
                .isGreaterThan(memory.plan().limitBytes(Budget.TOPOLOGY) * 96 / 100);

        assertThat(declareUntilRefused(vhost, "second", TopologyHeadroomTest::queue))
                .isGreaterThan(30);
        assertThat(declareUntilRefused(vhost, "third", TopologyHeadroomTest::queue))
                .isGreaterThan(15);
        try (TestVhost other = new TestVhost(null, memory)) {
            assertThat(declareUntilRefused(other, "neighbour", TopologyHeadroomTest::queue))
                    .isGreaterThan(100);
        }
    }

    @Test
    void whatAUserHasDeclaredStopsCountingOnceAnyoneDeletesIt() {
        int declared = declareUntilRefused(vhost, "greedy", TopologyHeadroomTest::queue);
        TestVhost.Client operator = vhost.connect();
        for (int i = 0; i < declared; i++) {
            ask(vhost, operator, new Request.DeleteQueue("greedy" + i, false, false));
        }
        declareUntilRefused(vhost, "next", TopologyHeadroomTest::queue);

        assertThat(declareUntilRefused(vhost, "greedy", TopologyHeadroomTest::queue))
                .isGreaterThan(30);
    }

    @Test
    void othersCanDeclareThoughConnectionsHaveSinceTakenTheRestOfTheMemory() {
        declareUntilRefused(vhost, "greedy", TopologyHeadroomTest::queue);
        MemoryAccount connections = memory.open(Budget.CONNECTIONS);
        connections.set(connections.allowance());

        assertThat(declareUntilRefused(vhost, "second", TopologyHeadroomTest::queue))
                .isGreaterThan(10);
    }
}
