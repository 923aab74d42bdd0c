package io.quayside.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.StreamRetention;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Publishes to an archived exchange that feeds a stream, which has readers and a position. Its knowledge of what clients were
 * told outlives the server.
 */
final class SimulatedStreams {
    private static final String EXCHANGE = "events";
    private static final String STREAM = "log";
    private static final String POSITION = "billing";
    private static final String REPLAYED = "replayed";

    /** Far more than one life adds, and little enough that retention and reclaiming run all the time. */
    private static final int MAX_BYTES = 200_000;

    private final Random random;
    private final InstantSource clock;

    // What has happened since the last audit.
    private final Set<Integer> confirmed = new HashSet<>();
    private final Map<Long, Integer> seenByOffset = new HashMap<>();
    private Set<Integer> confirmedBeforeReplay;
    private boolean isReplayConfirmed;
    private int readers;

    private long auditedOffset;
    private long auditedAt;
    private int lastNumber;
    private SimulatedServer server;
    private VhostConnection connection;
    private Session session;

    /** In the publisher's session, each delivery would wait behind its message's confirm. */
    private Session readerSession;

    int replaysAcrossRestarts;

    SimulatedStreams(Random random, InstantSource clock) {
        this.random = random;
        this.clock = clock;
    }

    void connect(SimulatedServer newServer) {
        if (newServer == server) {
            connection.close();
        }
        server = newServer;
        connection = server.connect();
        session = connection.openSession(Session.AfterRefusal.CONTINUE, millis -> {});
        readerSession = connection.openSession(Session.AfterRefusal.CONTINUE, millis -> {});
    }

    private <R> void ask(Request<R> request, Consumer<R> onAnswer) {
        (request instanceof Request.Consume ? readerSession : session).ask(request, Reply.of(onAnswer, refusal -> {
            throw new AssertionError(refusal);
        }));
        connection.flush();
    }

    private <R> R askNow(Request<R> request) {
        List<R> answer = new ArrayList<>();
        ask(request, answer::add);
        server.settle();
        return answer.get(0);
    }

    void declare() {
        askNow(new Request.SetPolicy(TestVhost.policy(
                "archive",
                EXCHANGE,
                StreamRetention.ARCHIVE_MAX_AGE,
                "1D",
                StreamRetention.ARCHIVE_MAX_BYTES,
                MAX_BYTES)));
        askNow(new Request.DeclareExchange(ExchangeDefinition.durable(EXCHANGE, ExchangeType.FANOUT)));
        declareQueue(STREAM, QueueSetting.QUEUE_TYPE, QueueSetting.STREAM, QueueSetting.MAX_LENGTH_BYTES, MAX_BYTES);
        declareQueue(POSITION, QueueSetting.STREAM_SOURCE, STREAM);
        declareQueue(REPLAYED);
        askNow(new Request.Bind(Binding.toQueue(EXCHANGE, STREAM, "", Map.of())));
    }

    private void declareQueue(String name, Object... settings) {
        askNow(new Request.DeclareQueue(
                QueueDefinition.durable(name, QueuePreset.DECLARED, TestVhost.settings(settings))));
    }

    void act() {
        int dice = random.nextInt(20);
        if (dice == 0 || readers == 0) {
            readers++;
            read(StreamOffset.at(auditedOffset + random.nextInt(readers)), delivery -> {});
        } else if (dice == 1 && confirmedBeforeReplay == null) {
            confirmedBeforeReplay = Set.copyOf(confirmed);
            ReplayOrder order = new ReplayOrder(
                    Resource.exchange(EXCHANGE),
                    REPLAYED,
                    ReplayOrder.Scope.ALL,
                    auditedAt,
                    ReplayOrder.NO_END,
                    null,
                    10,
                    "");
            ask(new Request.StartReplay(order), task -> isReplayConfirmed = true);
        } else if (server.vhost.alarm() == null) {
            publish(dice < 5 ? 1 + random.nextInt(RandomClients.LONGEST_HIDING_MILLIS) : 0);
        }
    }

    private void publish(long delayMillis) {
        int number = ++lastNumber;
        Message message = Message.arriving(
                clock.millis(),
                MessageFormat.AMQP_0_9_1,
                random.nextBoolean(),
                0,
                Message.NO_TTL,
                new Route(EXCHANGE, ""),
                new byte[0],
                RandomClients.body(number));
        // A delayed message may not be in the archive yet when a replay starts, so it is noted as a negative number.
        ask(
                new Request.Publish(message, PublishOptions.DEFAULT.withDelay(delayMillis)),
                result -> confirmed.add(delayMillis == 0 ? number : -number));
    }

    private void read(StreamOffset start, Consumer<Delivery> then) {
        consume(STREAM, StreamOptions.from(start), delivery -> {
            long offset = ((Value.Int) delivery.message().annotations().get(StreamOffset.KEY)).value();
            int number = RandomClients.number(delivery);
            assertThat(seenByOffset.computeIfAbsent(offset, first -> number))
                    .as("offset %d", offset)
                    .isEqualTo(number);
            then.accept(delivery);
        });
    }

    private void consume(String queue, StreamOptions stream, Consumer<Delivery> then) {
        ConsumerOptions options = new ConsumerOptions(
                        true, false, 0, Integer.MAX_VALUE, 0, QueueRules.NO_LIMIT, null, false)
                .withStream(stream);
        DeliveryListener listener = new DeliveryListener() {
            @Override
            public void deliver(Delivery delivery) {
                then.accept(delivery);
            }

            @Override
            public void cancelled() {}
        };
        ask(new Request.Consume(queue, "reader " + random.nextLong(), options, listener), started -> {});
    }

    /**
     * The server must have no other work, and no message may still be delayed.
     *
     * @param passTime moves the clock on
     */
    void audit(SimulatedServer running, boolean hasRestarted, Runnable passTime) {
        connect(running);
        replaysAcrossRestarts += hasRestarted && isReplayRunning() ? 1 : 0;
        while (isReplayRunning()) {
            passTime.run();
        }
        List<Integer> inStream = new ArrayList<>();
        List<Integer> inPosition = new ArrayList<>();
        List<Integer> replayed = new ArrayList<>();
        read(StreamOffset.at(auditedOffset), delivery -> inStream.add(RandomClients.number(delivery)));
        consume(POSITION, null, delivery -> inPosition.add(RandomClients.number(delivery)));
        consume(REPLAYED, null, delivery -> replayed.add(RandomClients.number(delivery)));
        server.settle();
        long nextOffset = askNow(new Request.FindOffset(STREAM, StreamOffset.NEXT));

        assertThat(inStream)
                .as("the stream")
                .doesNotHaveDuplicates()
                .hasSize((int) (nextOffset - auditedOffset))
                .containsAll(confirmed.stream().map(Math::abs).toList());
        assertThat(seenByOffset.keySet()).as("the offsets that readers saw").allMatch(offset -> offset < nextOffset);
        assertThat(inPosition).as("the position").isEqualTo(inStream);
        assertThat(replayed).as("the replay").doesNotHaveDuplicates().isSubsetOf(inStream);
        if (isReplayConfirmed) {
            assertThat(replayed)
                    .as("the replay")
                    .containsAll(confirmedBeforeReplay.stream()
                            .filter(number -> number > 0)
                            .toList());
        }

        connect(running);
        passTime.run();
        auditedOffset = nextOffset;
        auditedAt = clock.millis();
        confirmed.clear();
        seenByOffset.clear();
        confirmedBeforeReplay = null;
        readers = 0;
        isReplayConfirmed = false;
    }

    private boolean isReplayRunning() {
        return askNow(new Request.ListReplays()).stream().anyMatch(ReplayTask::isRunning);
    }
}
