package io.quayside.core.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.audit.Actor;
import io.quayside.core.message.Value;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.TopicSubscription;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyAuditorTest {
    private static final Actor ANN = new Actor("ann", "10.0.0.1", "p");

    private TestVhost vhost;

    @BeforeEach
    void open(@TempDir Path directory) {
        vhost = new TestVhost(directory, TestVhost.ROOMY);
        vhost.ask(new Request.SetActor(ANN));
    }

    @AfterEach
    void close() {
        vhost.close();
    }

    private List<String> events() {
        return vhost.audit.latest().stream()
                .map(event -> String.join(
                                " ",
                                event.actor().user(),
                                event.action().key(),
                                event.result(),
                                event.action()
                                        .details()
                                        .getOrDefault("messages", Value.of(""))
                                        .show())
                        .strip())
                .toList();
    }

    @Test
    void changesAreRecordedOnceWithWhatTheyDestroyed() throws Exception {
        vhost.declare("q");
        vhost.declare("q");
        vhost.publish("q", "a", "b");
        vhost.restart();
        vhost.ask(new Request.SetActor(ANN));
        vhost.ask(new Request.PurgeQueue("q", false));
        vhost.publish("q", "c");
        assertThatThrownBy(() -> vhost.ask(new Request.DeleteQueue("q", false, true)))
                .isInstanceOf(Refusal.class);
        vhost.ask(new Request.DeleteQueue("q", false, false));

        assertThat(events())
                .containsExactly(
                        "ann queue.created ok",
                        "ann queue.purged ok 2",
                        "ann request.refused refused",
                        "ann queue.deleted ok 1");
    }

    @Test
    void aDeletedQueuesCountIncludesTheDeadLettersThatWait() {
        vhost.declare(
                "q",
                "x-queue-type",
                "quorum",
                "x-dead-letter-strategy",
                "at-least-once",
                "x-overflow",
                "reject-publish",
                "x-message-ttl",
                0,
                "x-dead-letter-exchange",
                "amq.direct");
        vhost.publish("q", "a", "b");
        vhost.pass(10);
        assertThat(vhost.ask(new Request.ReportQueues("q", false)).get(0).waitingDeadLetters())
                .isEqualTo(2);

        vhost.ask(new Request.DeleteQueue("q", false, false));

        assertThat(events()).containsExactly("ann queue.created ok", "ann queue.deleted ok 2");
    }

    @Test
    void theBindingsThatGoWithAQueueOrAnExchangeAreRecorded() {
        vhost.fanOut("e", "first", "second");
        vhost.ask(new Request.DeleteQueue("first", false, false));
        vhost.ask(new Request.DeleteExchange("e", false));

        assertThat(events())
                .endsWith(
                        "ann binding.deleted ok",
                        "ann queue.deleted ok 0",
                        "ann binding.deleted ok",
                        "ann exchange.deleted ok");
    }

    @Test
    void backpressureHoldsUpOnlyTheConnectionThatCausedAnEvent() {
        vhost.declare("q");
        vhost.audit.backpressure().setBehind(this, true);
        TestVhost.Client cause = vhost.connect();

        cause.ask(new Request.PurgeQueue("q", false));
        TestVhost.Answer<Long> next = cause.start(new Request.PurgeQueue("q", false));
        vhost.declare("q");
        vhost.publish("q", "a");
        assertThat(next.hasCome()).isFalse();

        vhost.audit.backpressure().setBehind(this, false);
        vhost.run();
        assertThat(next.get()).isEqualTo(1);
    }

    @Test
    void aQueueThatExpiresIsDeletedByTheServer() {
        vhost.declare("q", "x-expires", 1000);
        vhost.publish("q", "a");
        vhost.pass(5000);

        assertThat(events()).containsExactly("ann queue.created ok", "queue.deleted ok 1");
    }

    @Test
    void temporaryQueuesAreLeftOutUnlessSharedMessagesAreLost() {
        for (String name : List.of("empty", "full")) {
            vhost.ask(new Request.DeclareQueue(
                    new QueueDefinition(name, QueuePreset.DECLARED, false, false, true, Map.of())));
            vhost.ask(new Request.Bind(Binding.toQueue("amq.direct", name, "k", Map.of())));
        }
        vhost.publish("full", "a");
        Stream.of("empty", "full").forEach(name -> vhost.ask(new Request.DeleteQueue(name, false, false)));

        assertThat(events()).containsExactly("ann queue.deleted ok 1");
    }

    @Test
    void anEndpointIsShownByItsHostAlone() {
        vhost.createTopic("t");
        vhost.ask(new Request.Subscribe(
                null,
                TopicSubscription.pending("t", TestVhost.ORIGIN, "https://u:secret@hooks.example.com/secret?secret")));

        assertThat(vhost.audit.latest().toString())
                .contains("hooks.example.com")
                .doesNotContain("secret");
    }
}
