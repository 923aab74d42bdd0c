package io.quayside.cluster;

import static io.quayside.cluster.ThreeNodes.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.Requester;
import io.quayside.core.access.Principal;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Node b uses a vhost that node a leads, through the same session API as a local vhost. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RemoteSessionTest {
    private final ExecutorService executor = Executors.newSingleThreadExecutor();
    private ThreeNodes nodes;

    @BeforeAll
    void start(@TempDir Path root) throws IOException {
        nodes = new ThreeNodes(root, "push", "slow", "refusal", "deleted", "closing");
    }

    @AfterAll
    void stop() {
        nodes.close();
        executor.shutdown();
    }

    private final class Client implements VhostConnection.Listener {
        final RecordingConsumer consumer = new RecordingConsumer();
        volatile String stopReason;
        volatile boolean wasUncongested;
        VhostConnection connection;
        Session session;

        Client(String vhost, boolean writable) {
            this(vhost, writable, true);
        }

        Client(String vhost, boolean writable, boolean consumes) {
            run(() -> {
                connection = nodes.broker("b").requireVhost(vhost).connect(Principal.BRIDGE, null, executor, this);
                connection.setWritable(writable);
                session = connection.openSession(Session.AfterRefusal.CONTINUE, millis -> {});
                if (consumes) {
                    session.tell(new Request.Consume("q", "tag", ConsumerOptions.plain(false, 0), consumer));
                    connection.flush();
                }
            });
        }

        void run(Runnable step) {
            CompletableFuture.runAsync(step, executor).join();
        }

        /** Returns once the leader has decided every earlier request, and their results have arrived. */
        void roundTrip() {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            run(() -> {
                session.tell(new Request.Barrier(), () -> done.complete(true));
                connection.flush();
            });
            done.join();
        }

        @Override
        public void afterResults() {
            wasUncongested |= !connection.isCongested();
        }

        @Override
        public void stopped(String reason) {
            stopReason = reason;
        }

        @Override
        public void failed(Throwable cause) {
            stopReason = cause.toString();
        }
    }

    private QueueStatus status(String vhost) throws IOException {
        return nodes.broker("b").requireVhost(vhost).administer(new Request.InspectQueue("q"));
    }

    @Test
    void messagesArePushedAndThoseNotSettledGoBackWhenTheConnectionCloses() throws IOException {
        nodes.publish("b", "push", List.of("1"));
        Client client = new Client("push", true);
        nodes.publish("c", "push", List.of("2", "3"));
        await().untilAsserted(() -> assertThat(client.consumer.bodies()).containsExactly("1", "2", "3"));

        client.run(() -> {
            client.session.tell(
                    new Request.Settle(List.of(client.consumer.deliveries.get(0).receipt()), LeaseOutcome.ACCEPTED));
            client.connection.close();
        });

        await().untilAsserted(() -> assertThat(status("push"))
                .extracting(QueueStatus::ready, QueueStatus::leased)
                .containsExactly(2L, 0));
        assertThat(client.stopReason).isNull();
    }

    @Test
    void deliveriesPauseWhileTheClientIsNotWritableButAnswersGoOn() throws IOException {
        nodes.publish("b", "slow", Collections.nCopies(40, "x".repeat(100_000)));
        Client client = new Client("slow", false);
        await().until(() -> !client.consumer.deliveries.isEmpty());
        client.roundTrip();
        client.roundTrip();
        assertThat(client.consumer.deliveries).hasSizeLessThan(20);

        client.run(() -> client.connection.setWritable(true));

        await().untilAsserted(() -> assertThat(client.consumer.deliveries).hasSize(40));
        client.run(client.connection::close);
    }

    @Test
    void aClientThatWaitsForRoomToSendIsToldWhenTheLinkIsOpen() {
        Client client = new Client("closing", true, false);

        await().until(() -> client.wasUncongested);
        client.run(client.connection::close);
    }

    @Test
    void aClosedSessionIgnoresLaterRequestsAndLeavesTheConnectionOpen() throws IOException {
        nodes.publish("b", "closing", List.of());
        Client client = new Client("closing", true);
        client.run(() -> {
            client.session.tell(new Request.CloseSession());
            client.session.tell(new Request.DeleteQueue("q", false, false));
            client.session = client.connection.openSession(Session.AfterRefusal.CONTINUE, millis -> {});
        });
        client.roundTrip();

        assertThat(status("closing").consumers()).isZero();
        assertThat(client.stopReason).isNull();
        client.run(client.connection::close);
    }

    @Test
    void aRefusalKeepsItsReasonAndItsSetting() throws IOException {
        QueueDefinition wrong =
                QueueDefinition.durable("q", QueuePreset.DECLARED, Map.of("x-max-length", Value.of(-1)));
        try (BlockingSession session =
                new BlockingSession(nodes.broker("b").requireVhost("refusal"), Principal.SERVER)) {
            assertThatThrownBy(() -> session.ask(new Request.DeclareQueue(wrong)))
                    .isInstanceOfSatisfying(
                            Refusal.class,
                            refusal -> assertThat(List.of(refusal.reason(), refusal.setting()))
                                    .containsExactly(Refusal.Reason.INVALID, QueueSetting.MAX_LENGTH));
        }
    }

    @Test
    void theClientHearsThatItsQueueAndThenItsVhostHaveGone() throws IOException {
        nodes.publish("b", "deleted", List.of());
        Client client = new Client("deleted", true);
        client.roundTrip();

        nodes.broker("c").requireVhost("deleted").administer(new Request.DeleteQueue("q", false, false));
        await().until(() -> client.consumer.cancelled);
        nodes.broker("c").deleteVhost("deleted", Requester.SERVER);

        await().until(() -> client.stopReason != null);
    }
}
