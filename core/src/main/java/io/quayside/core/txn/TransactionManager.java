package io.quayside.core.txn;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.consume.LeaseManager;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.publish.Destinations;
import io.quayside.core.publish.PublishComponents;
import io.quayside.core.publish.RoutedMessage;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.Call;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the messages of open transactions, and commits each transaction in one journal batch. */
public final class TransactionManager {
    /**
     * Connections that have staged more than this may use only a share of the budget, so that one large transaction cannot
     * stop all the small ones.
     */
    private static final long SMALL_BYTES = 1 << 20;

    private static final double SHARE_FOR_LARGE = 0.75;

    private final ResourceLookup lookup;
    private final PublishComponents publish;
    private final LeaseManager leases;
    private final MemoryAccount memory;
    private final Map<SessionState, List<StagedMessage>> stagedBySession = new HashMap<>();

    TransactionManager(ResourceLookup lookup, PublishComponents publish, LeaseManager leases, MemoryAccount memory) {
        this.lookup = lookup;
        this.publish = publish;
        this.leases = leases;
        this.memory = memory;
    }

    /** Routes a transactional message, and keeps it until the session commits or rolls back. */
    public void stage(Call<PublishResult> call, Request.Publish request) {
        SessionState session = call.session();
        session.register();
        requireNotAborted(session);
        StagedMessage staged = checked(call, request, publish.publisher.route(request, session));
        stagedBySession.computeIfAbsent(session, first -> new ArrayList<>()).add(staged);
        session.connection.stagedBytes += staged.bytes();
        memory.add(staged.bytes());
        if (memory.bytes()
                > memory.allowance() * (session.connection.stagedBytes > SMALL_BYTES ? SHARE_FOR_LARGE : 1)) {
            int count = stagedCount(session);
            rollBack(session);
            throw new Refusal(
                    Refusal.Reason.TOO_LARGE,
                    "the transaction is too large: open transactions have used up their memory at its message "
                            + count);
        }
    }

    public void commit(SessionState session, List<Request.Settle> settlements) {
        requireNotAborted(session);
        List<StagedMessage> messages = rerouted(stagedIn(session));
        requireInMemory(messages);
        discardStaged(session);
        requireRoom(messages, false);
        // Settling comes first, so that a message is no duplicate of one that the same transaction removes.
        settlements.forEach(settle -> leases.settle(session, settle.receipts(), settle.outcome()));
        enqueue(messages);
    }

    public void rollBack(SessionState session) {
        discardStaged(session);
    }

    /** Rolls back, and refuses the session's later transactional publishes and commits. */
    public void abort(SessionState session) {
        session.transactionAborted = true;
        discardStaged(session);
    }

    public int stagedCount(SessionState session) {
        return stagedIn(session).size();
    }

    private List<StagedMessage> stagedIn(SessionState session) {
        return stagedBySession.getOrDefault(session, List.of());
    }

    private static void requireNotAborted(SessionState session) {
        if (session.transactionAborted) {
            throw new Refusal(Refusal.Reason.CONFLICT, "a part of the transaction has been refused");
        }
    }

    private void discardStaged(SessionState session) {
        releaseMemory(takeStaged(session));
    }

    /** The messages keep their memory until {@link #releaseMemory}. */
    List<StagedMessage> takeStaged(SessionState session) {
        return requireNonNullElse(stagedBySession.remove(session), List.of());
    }

    void releaseMemory(List<StagedMessage> messages) {
        for (StagedMessage staged : messages) {
            staged.call().session().connection.stagedBytes -= staged.bytes();
            memory.add(-staged.bytes());
        }
    }

    void requireInMemory(List<StagedMessage> messages) {
        publish.deduplicator.requireInMemory(messages.stream()
                .map(staged -> new RoutedMessage(staged.message(), staged.destinations()))
                .toList());
    }

    void enqueue(List<StagedMessage> messages) {
        messages.forEach(staged -> publish.publisher.enqueue(staged.call(), staged.request(), staged.destinations()));
    }

    void prepare(List<StagedMessage> messages, long branch) {
        messages.forEach(staged ->
                publish.publisher.prepare(staged.call().session(), staged.request(), staged.destinations(), branch));
    }

    List<StagedMessage> rerouted(List<StagedMessage> messages) {
        return messages.stream().map(this::rerouteIfQueueDeleted).toList();
    }

    /** If one of the message's queues has been deleted since it was staged, it goes where a message sent now would. */
    private StagedMessage rerouteIfQueueDeleted(StagedMessage staged) {
        if (staged.destinations().queues().stream().noneMatch(Queue::isRetired)) {
            return staged;
        }
        SessionState session = staged.call().session();
        // The queue may have taken an auto-delete exchange with it. That leaves the message unroutable, and is no
        // error.
        Destinations now = staged.request().options().target() instanceof PublishOptions.Target.Routed
                ? publish.publisher.routeAsPublished(staged.message(), session)
                : publish.publisher.route(staged.request(), session);
        return checked(staged.call(), staged.request(), now);
    }

    private static StagedMessage checked(Call<PublishResult> call, Request.Publish request, Destinations destinations) {
        if (request.options().transaction() == PublishOptions.Transaction.JOIN_IF_ROUTABLE
                && !destinations.isRouted(request.message())) {
            Route route = request.message().route();
            throw new Refusal(
                    Refusal.Reason.NOT_FOUND,
                    "no queue takes a message for '" + route.key() + "' at exchange '" + route.exchange() + "'");
        }
        return new StagedMessage(call, request, destinations);
    }

    /** @param staysHidden the messages are only being prepared, so no idle consumer can take them off their queues */
    void requireRoom(List<StagedMessage> messages, boolean staysHidden) {
        Map<Queue, List<Message>> arriving = new LinkedHashMap<>();
        long storedBytes = 0;
        for (StagedMessage staged : messages) {
            storedBytes += (long) staged.message().size()
                    * staged.destinations().queues().size();
            publish.admission.requireRoomInVhost(staged.call().principal(), storedBytes);
            staged.destinations().queues().stream()
                    .filter(queue -> queue.rules().isBounded())
                    .forEach(queue -> arriving.computeIfAbsent(queue, first -> new ArrayList<>())
                            .add(staged.message()));
        }
        arriving.forEach((queue, together) -> {
            long bodyBytes = together.stream()
                    .mapToLong(message -> message.body().length)
                    .sum();
            if (staysHidden
                    ? publish.admission.refuses(queue, together.size(), bodyBytes)
                    : publish.admission.refusesAny(queue, together)) {
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        "partial tx completion refused: " + lookup.describe(queue)
                                + " is full, so nothing was committed");
            }
        });
    }
}
