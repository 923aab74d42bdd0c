package io.quayside.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.BranchId;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.api.Session;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.testing.Publishes;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.ResourceMetadata;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the requests of every protocol at random, and notes each answer in a {@link ClientKnowledge}. */
final class RandomClients {
    static final String FIFO = "ordered.fifo";
    static final List<String> FANNED = List.of("plain", "priorities", "sqs");
    static final List<String> QUEUES = Stream.concat(FANNED.stream(), Stream.of(FIFO, ClientKnowledge.DEAD))
            .toList();
    static final int LONGEST_HIDING_MILLIS = 5000;

    private static final String FAN = "fan";
    private static final MetadataChange UNREVISED = new MetadataChange(ResourceMetadata.EMPTY, ResourceMetadata.EMPTY);

    private final SimulatedServer server;
    private final ClientKnowledge clientKnowledge;
    private final Random random;
    private final InstantSource clock;
    private final AtomicInteger lastNumber;
    private final List<Peer> peers = new ArrayList<>();

    /** @param until the earliest that a lease with a deadline can end, or 0 for one that lasts as long as its session */
    private record Held(ClientKnowledge.Copy copy, Receipt receipt, long until) {}

    private final class Peer {
        final VhostConnection connection = server.connect();
        final Session session = connection.openSession(Session.AfterRefusal.CONTINUE, millis -> {});
        final List<Held> held = new ArrayList<>();
        int consumers;

        <R> void ask(Request<R> request, Consumer<R> onAnswer) {
            session.ask(
                    request,
                    Reply.of(
                            onAnswer,
                            refusal -> assertThat(refusal.reason())
                                    .as(refusal.text())
                                    .isIn(Refusal.Reason.NOT_LEASED, Refusal.Reason.LEASE_EXPIRED)));
            connection.flush();
        }
    }

    RandomClients(
            SimulatedServer server,
            ClientKnowledge clientKnowledge,
            Random random,
            InstantSource clock,
            AtomicInteger lastNumber) {
        this.server = server;
        this.clientKnowledge = clientKnowledge;
        this.random = random;
        this.clock = clock;
        this.lastNumber = lastNumber;
        Stream.generate(Peer::new).limit(3).forEach(peers::add);
    }

    void declare() {
        Map<String, Value> deadLetters = Map.of(
                QueueSetting.DEAD_LETTER_EXCHANGE.key(),
                Value.of(""),
                QueueSetting.DEAD_LETTER_ROUTING_KEY.key(),
                Value.of(ClientKnowledge.DEAD));
        Stream.concat(
                        Stream.<Request<?>>of(
                                new Request.DeclareExchange(ExchangeDefinition.durable(FAN, ExchangeType.FANOUT)),
                                new Request.DeclareQueue(
                                        QueueDefinition.durable(ClientKnowledge.DEAD, QueuePreset.DECLARED, Map.of())),
                                new Request.DeclareQueue(
                                        QueueDefinition.durable("plain", QueuePreset.DECLARED, deadLetters)),
                                new Request.DeclareQueue(QueueDefinition.durable(
                                        "priorities",
                                        QueuePreset.DECLARED,
                                        Map.of(QueueSetting.MAX_PRIORITY.key(), Value.of(2L)))),
                                new Request.CreateQueue(
                                        QueueDefinition.durable("sqs", QueuePreset.MANAGED, Map.of()), UNREVISED),
                                new Request.CreateQueue(
                                        QueueDefinition.durable(
                                                FIFO,
                                                QueuePreset.MANAGED,
                                                Map.of(QueueSetting.FIFO.key(), new Value.Bool(true))),
                                        UNREVISED)),
                        FANNED.stream().map(queue -> new Request.Bind(Binding.toQueue(FAN, queue, "", Map.of()))))
                .forEach(request -> peers.get(0).ask(request, done -> {}));
    }

    void act() {
        Peer peer = pick(peers);
        String queue = pick(QUEUES);
        int dice = random.nextInt(100);
        if (dice < 36 && server.vhost.alarm() == null) {
            int first = lastNumber.get() + 1;
            produce(peer, dice);
            IntStream.rangeClosed(first, lastNumber.get()).forEach(number -> clientKnowledge.senders.put(number, peer));
        } else if (dice < 44) {
            peer.ask(
                    new Request.Get(queue, false),
                    fetched -> fetched.deliveries().forEach(delivery -> hold(peer, queue, delivery, 0)));
        } else if (dice < 46) {
            consume(peer, queue);
        } else if (dice < 58) {
            receive(peer, queue);
        } else if (dice < 60) {
            clientKnowledge.transactionManager.decideOne(peer::ask);
        } else if (dice < 98) {
            for (int left = random.nextInt(12); left > 0 && !peer.held.isEmpty(); left--) {
                end(peer, peer.held.remove(random.nextInt(peer.held.size())));
            }
        } else {
            peer.connection.close();
            peers.set(peers.indexOf(peer), new Peer());
        }
    }

    private void produce(Peer peer, int dice) {
        ClientKnowledge.Change change = clientKnowledge.change();
        String queue = pick(FANNED);
        if (dice < 10) {
            peer.ask(
                    new Request.Publish(message(change, Route.toQueue(queue), random.nextInt(4) > 0, "")),
                    taken -> change.confirm());
        } else if (dice < 16) {
            peer.ask(
                    new Request.Publish(message(change, new Route(FAN, ""), random.nextInt(4) > 0, "")),
                    taken -> change.confirm());
        } else if (dice < 19) {
            peer.ask(
                    Publishes.allOrNone(message(change, new Route(FAN, ""), true, ""), null),
                    accepted -> change.confirm());
        } else if (dice < 25) {
            long askedAt = clock.millis();
            long delay = random.nextInt(3) == 0 ? random.nextInt(LONGEST_HIDING_MILLIS) : 0;
            peer.ask(Publishes.toQueue(message(change, Route.toQueue(queue), true, ""), delay), accepted -> {
                change.confirm();
                change.added.get(0).hiddenUntil = askedAt + delay;
            });
        } else if (dice < 31) {
            Message once = message(
                    change, Route.toQueue(FIFO), true, "group=" + random.nextInt(4) + ",id=" + lastNumber.get());
            for (int times = 1 + random.nextInt(2); times > 0; times--) {
                peer.ask(Publishes.toQueue(once), accepted -> change.confirm());
            }
        } else if (dice < 33) {
            prepareBranch(peer, change);
        } else {
            transact(peer, change);
        }
    }

    private void transact(Peer peer, ClientKnowledge.Change change) {
        for (int left = 1 + random.nextInt(random.nextInt(10) == 0 ? 60 : 4); left > 0; left--) {
            peer.ask(Publishes.transactional(message(change, Route.toQueue(pick(FANNED)), true, "")), placed -> {});
        }
        List<Held> settled = takeSessionLeases(peer);
        settled.forEach(each -> change.remove(each.copy()));
        peer.ask(
                new Request.Commit(List.of(
                        new Request.Settle(settled.stream().map(Held::receipt).toList(), LeaseOutcome.ACCEPTED))),
                done -> change.confirm());
    }

    private void prepareBranch(Peer peer, ClientKnowledge.Change change) {
        BranchId id = clientKnowledge.transactionManager.nextId();
        Session work = peer.connection.openSession(Session.AfterRefusal.ABORT_TRANSACTION, millis -> {});
        work.tell(new Request.StartBranch(
                id, false, Integer.MAX_VALUE, new RedeliveryBackoff(100, 1000, Long.MAX_VALUE)));
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            Route route = random.nextInt(4) == 0 ? new Route(FAN, "") : Route.toQueue(pick(FANNED));
            work.tell(Publishes.transactional(message(change, route, true, "")));
        }
        List<Held> received = takeSessionLeases(peer);
        received.forEach(held -> work.tell(new Request.TransferLease(peer.session.id(), held.receipt())));
        work.tell(new Request.EndBranch(null));
        work.tell(new Request.CloseSession());
        clientKnowledge.transactionManager.prepare(
                new SimulatedTransactionManager.Branch(
                        id, change, received.stream().map(Held::copy).toList()),
                peer::ask);
    }

    private List<Held> takeSessionLeases(Peer peer) {
        List<Held> taken = peer.held.stream()
                .filter(each -> each.until() == 0)
                .limit(random.nextInt(4))
                .toList();
        peer.held.removeAll(taken);
        return taken;
    }

    /** Ends every branch. The server must have no other work. */
    void recoverBranches() {
        List<ClientKnowledge.Copy> visible = new ArrayList<>();
        QUEUES.forEach(queue -> browse(queue).forEach(number -> visible.add(clientKnowledge.find(queue, number))));
        Peer peer = peers.get(0);
        peer.ask(
                new Request.ListBranches(null, Integer.MAX_VALUE),
                listed -> clientKnowledge.transactionManager.recover(listed, visible, peer::ask));
        server.settle();
    }

    private Message message(ClientKnowledge.Change change, Route route, boolean persistent, String headers) {
        int number = lastNumber.incrementAndGet();
        (route.exchange().isEmpty() ? List.of(route.key()) : FANNED)
                .forEach(queue -> clientKnowledge.add(change, queue, number, persistent));
        return Message.arriving(
                clock.millis(),
                MessageFormat.AMQP_0_9_1,
                persistent,
                random.nextInt(3),
                Message.NO_TTL,
                route,
                headers.getBytes(UTF_8),
                body(number));
    }

    static byte[] body(int number) {
        return (number + " ")
                .repeat(1 + number % 97 + (number % 101 == 0 ? 2000 : 0))
                .getBytes(UTF_8);
    }

    /** Also checks that it is whole. */
    static int number(Delivery delivery) {
        int number = Integer.parseInt(new String(delivery.message().body(), UTF_8).split(" ", 2)[0]);
        assertThat(Arrays.equals(delivery.message().body(), body(number)))
                .as("the body of %d is whole", number)
                .isTrue();
        return number;
    }

    private void consume(Peer peer, String queue) {
        peer.ask(
                new Request.Consume(
                        queue,
                        "consumer " + ++peer.consumers,
                        ConsumerOptions.plain(false, 1 + random.nextInt(20)),
                        new DeliveryListener() {
                            @Override
                            public void deliver(Delivery delivery) {
                                hold(peer, queue, delivery, 0);
                            }

                            @Override
                            public void cancelled() {}
                        }),
                started -> {});
    }

    private void receive(Peer peer, String queue) {
        int leaseMillis = 1 + random.nextInt(LONGEST_HIDING_MILLIS);
        long until = clock.millis() + leaseMillis;
        peer.ask(
                new Request.Receive(queue, 10, Integer.MAX_VALUE, random.nextInt(2) * 500L, leaseMillis, ""),
                fetched -> fetched.deliveries().forEach(delivery -> hold(peer, queue, delivery, until)));
    }

    private void hold(Peer peer, String queue, Delivery delivery, long until) {
        ClientKnowledge.Copy copy = clientKnowledge.delivered(queue, number(delivery));
        copy.hiddenUntil = until;
        peer.held.add(new Held(copy, delivery.receipt(), until));
    }

    private void end(Peer peer, Held held) {
        ClientKnowledge.Copy copy = held.copy();
        int dice = random.nextInt(10);
        if (held.until() != 0) {
            // Once its deadline has passed, a delete may succeed and do nothing.
            ClientKnowledge.Change change = clientKnowledge.change().remove(copy);
            peer.ask(new Request.DeleteMessage(copy.queue, held.receipt()), done -> {
                if (clock.millis() < held.until()) {
                    change.confirm();
                }
            });
        } else if (dice < 2) {
            peer.ask(
                    new Request.Annotate(held.receipt(), Map.of("x-returned-at", Value.of(clock.millis()))),
                    done -> {});
            peer.ask(
                    new Request.Requeue(held.receipt(), new RequeueOptions(dice == 0, false, 0, Long.MAX_VALUE)),
                    done -> {});
        } else if (dice < 4
                && copy.queue.equals("plain")
                && clientKnowledge.in(ClientKnowledge.DEAD).stream().noneMatch(dead -> dead.number == copy.number)) {
            // A delete with an old receipt may get there first, so the move is only ever confirmed by its arrival.
            clientKnowledge.add(clientKnowledge.change().remove(copy), ClientKnowledge.DEAD, copy.number, copy.lasts);
            peer.ask(new Request.Settle(List.of(held.receipt()), LeaseOutcome.REJECTED), done -> copy.hasLeft = true);
        } else {
            ClientKnowledge.Change change = clientKnowledge.change().remove(copy);
            peer.ask(new Request.Settle(List.of(held.receipt()), LeaseOutcome.ACCEPTED), done -> change.confirm());
        }
    }

    /** Nothing may be leased. */
    void purge(String queue) {
        ClientKnowledge.Change change = clientKnowledge.change();
        clientKnowledge.in(queue).forEach(change::remove);
        peers.get(0).ask(new Request.PurgeQueue(queue, true), count -> change.confirm());
    }

    void leave() {
        peers.forEach(peer -> peer.connection.close());
    }

    /** The ready ones, in their order. The server must have no other work. */
    List<Integer> browse(String queue) {
        List<Integer> numbers = new ArrayList<>();
        browse(queue, BrowsePosition.START, numbers);
        server.settle();
        return numbers;
    }

    private void browse(String queue, BrowsePosition from, List<Integer> numbers) {
        peers.get(0).ask(new Request.Browse(queue, null, from, 500), slice -> {
            slice.deliveries().forEach(delivery -> numbers.add(number(delivery)));
            if (!slice.atEnd()) {
                browse(queue, slice.position(), numbers);
            }
        });
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
