package io.quayside.core.declare;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnsupportedArgumentsTest extends VhostTest {
    @ParameterizedTest
    @ValueSource(strings = {"x-consumer-disconnected-timeout", "x-member-placement-tag", "x-max-age"})
    void anArgumentThatOnlyRabbitMqWouldObeyIsRefusedByNameForANewQueueAndAnExistingOne(String argument) {
        vhost.declare("existing");

        for (String queue : List.of("new", "existing")) {
            assertRefused(
                    Refusal.Reason.INVALID,
                    "invalid arg '" + argument + "'",
                    () -> vhost.declare(queue, argument, true));
        }
        assertThat(vhost.queues()).containsExactly("existing");
    }

    @Test
    void anArgumentThatMeansNothingToRabbitMqIsAccepted() {
        vhost.declare("q", "x-owner", "billing");

        assertThat(vhost.status("q").definition().settings()).containsOnlyKeys("x-owner");
    }

    @Test
    void anImportMakesTheQueueWithoutItAndSaysSo() {
        QueueDefinition queue = QueueDefinition.durable(
                "q", QueuePreset.DECLARED, TestVhost.settings("x-max-age", "1D", "x-max-length", 5));
        Topology topology =
                new Topology(null, null, List.of(), List.of(), List.of(queue), List.of(), List.of(), Map.of(), false);

        assertThat(vhost.ask(new Request.CheckImport(topology))).isEmpty();
        assertThat(vhost.ask(new Request.ImportTopology(topology)))
                .containsExactly("the argument 'x-max-age' of queue 'q' in vhost '/':" + " it is only for streams");
        assertThat(vhost.status("q").definition().settings()).containsOnlyKeys("x-max-length");
    }
}
