package io.quayside.jms.client;

import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.message.MessageDecoder;
import io.quayside.jms.message.PlainMessage;
import io.quayside.jms.wire.Arrival;
import io.quayside.jms.wire.Inlet;
import io.quayside.jms.wire.Interest;
import io.quayside.jms.wire.Uplink;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.stream.Collectors;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.jspecify.annotations.Nullable;

/** A session's consumers, and what the application has had from them and not yet settled. Every method needs the lock. */
final class Receiving {
    final Listeners listeners;
    final Set<ProviderConsumer> consumers = new LinkedHashSet<>();

    private final ProviderSession session;
    private final Redelivery redelivery;

    /** With how often each has failed before. */
    private final Map<Arrival, Integer> unsettled = new LinkedHashMap<>();

    /** Closed consumers, whose links stay while the application holds any of their messages. */
    private final Set<ProviderConsumer> lingering = new HashSet<>();

    static final class Received {
        final Arrival arrival;
        final PlainMessage message;

        Received(Arrival arrival, PlainMessage message) {
            this.arrival = arrival;
            this.message = message;
        }
    }

    Receiving(ProviderSession session) {
        this.session = session;
        this.listeners = new Listeners(session);
        this.redelivery = new Redelivery(session.connection.url);
    }

    boolean consumesFrom(QuaysideDestination destination) {
        return consumers.stream().anyMatch(consumer -> consumer.destination.equals(destination));
    }

    /** The consumer's next message, which the application then holds. Null if none is at hand. */
    @Nullable
    Received take(ProviderConsumer consumer) {
        MessageDecoder decoder = session.connection.decoder;
        for (Arrival arrival = consumer.inlet.poll(); arrival != null; arrival = consumer.inlet.poll()) {
            int failures = decoder.failures(arrival.bytes());
            try {
                PlainMessage message = decoder.decode(arrival.bytes(), consumer.destination);
                if (message.getJMSExpiration() == 0 || message.getJMSExpiration() > System.currentTimeMillis()) {
                    return hold(arrival, failures, message);
                }
                arrival.settle(Redelivery.elsewhere());
            } catch (JMSException undecodable) {
                Uplink.LOG.log(Level.WARNING, "Giving back a message from " + consumer.destination, undecodable);
                // Without a delay, it would come straight back for ever.
                Modified outcome = redelivery.after(failures);
                outcome.setUndeliverableHere(redelivery.isImmediate(failures) && failures > 0);
                arrival.settle(outcome);
            }
        }
        return null;
    }

    private Received hold(Arrival arrival, int failures, PlainMessage message) {
        unsettled.put(arrival, failures);
        message.markReceived(() -> acknowledgeFor(arrival));
        if (!session.mode.isAutomatic()) {
            arrival.forgetBytes();
        }
        return new Received(arrival, message);
    }

    /** As if the application had never had it. */
    void putBack(Arrival arrival) {
        if (unsettled.remove(arrival) != null) {
            arrival.inlet().putBack(arrival);
        }
        closeLingering();
    }

    private void acknowledgeFor(Arrival arrival) throws JMSException {
        try (Uplink.Held ignored = session.uplink.hold()) {
            session.requireOpen();
            if (session.mode == Mode.CLIENT) {
                acknowledgeAll();
            } else if (!session.mode.isAutomatic() && session.mode != Mode.TRANSACTED && !accept(arrival)) {
                throw takenBack();
            }
        }
    }

    /** All or none, so that an application which undoes its work on an exception loses nothing. */
    void acknowledgeAll() throws JMSException {
        if (anyTakenBack()) {
            recover();
            throw takenBack();
        }
        unsettled.keySet().forEach(arrival -> arrival.settle(Accepted.getInstance()));
        forgetHeld();
    }

    private boolean anyTakenBack() {
        return unsettled.keySet().stream().anyMatch(Arrival::isStale);
    }

    /** Returns false if the server had taken it back. */
    boolean accept(Arrival arrival) {
        if (unsettled.remove(arrival) == null) {
            return true;
        }
        boolean wasHeld = !arrival.isStale();
        arrival.settle(Accepted.getInstance());
        closeLingering();
        return wasHeld;
    }

    private static JMSException takenBack() {
        return new IllegalStateException(
                "the server took a message back before it was acknowledged, as it does when the connection is lost; it will be delivered again");
    }

    Collection<Arrival> held() {
        return unsettled.keySet();
    }

    /** After they have been settled. */
    void forgetHeld() {
        unsettled.clear();
        closeLingering();
    }

    /** Gives back all that the application holds, as failed. What is due again at once comes ahead of any prefetch. */
    void recover() throws JMSException {
        Set<Inlet> delaying = unsettled.entrySet().stream()
                .filter(held -> !redelivery.isImmediate(held.getValue()))
                .map(held -> held.getKey().inlet())
                .collect(Collectors.toSet());
        Map<Inlet, Integer> dueAtOnce = failHeld();
        for (Inlet inlet : delaying) {
            // Only the server knows which of the prefetched messages must wait behind a delayed one of their group.
            inlet.giveBackPrefetch();
        }
        for (Map.Entry<Inlet, Integer> due : dueAtOnce.entrySet()) {
            if (consumers.stream().anyMatch(consumer -> consumer.inlet == due.getKey())) {
                due.getKey()
                        .fetchAgain(
                                due.getValue(), arrival -> session.connection.decoder.failures(arrival.bytes()) > 0);
            }
        }
        closeLingering();
    }

    /** Returns how many of each inlet's are ready again at once. */
    Map<Inlet, Integer> failHeld() {
        Map<Inlet, Integer> due = new LinkedHashMap<>();
        // A lost connection is no fault of the messages, which must keep their order.
        boolean blameless = anyTakenBack();
        unsettled.forEach((arrival, failures) -> {
            arrival.settle(blameless ? Redelivery.atOnce() : redelivery.after(failures));
            if ((blameless || redelivery.isImmediate(failures)) && !arrival.isStale()) {
                due.merge(arrival.inlet(), 1, Integer::sum);
            }
        });
        unsettled.clear();
        return due;
    }

    void remove(ProviderConsumer consumer) throws JMSException {
        consumers.remove(consumer);
        lingering.add(consumer);
        closeLingering();
        if (lingering.contains(consumer)) {
            consumer.inlet.retire();
        }
    }

    /** The link of a closed consumer on the same durable subscription, which the server would not attach a second to. */
    Optional<Inlet> revive(Interest interest) {
        Optional<ProviderConsumer> closed = lingering.stream()
                .filter(consumer -> !consumer.inlet.hasEnded() && interest.resumes(consumer.inlet))
                .findFirst();
        closed.ifPresent(lingering::remove);
        closed.ifPresent(consumer -> consumer.inlet.restoreAgain());
        return closed.map(consumer -> consumer.inlet);
    }

    boolean holdsMessagesOf(String destination) {
        return lingering.stream()
                .anyMatch(consumer -> consumer.destination.getName().equals(destination));
    }

    void closeLinks() {
        lingering.addAll(consumers);
        consumers.clear();
        closeLingering();
    }

    private void closeLingering() {
        if (lingering.isEmpty()) {
            return;
        }
        List<ProviderConsumer> free = lingering.stream()
                .filter(consumer -> unsettled.keySet().stream().noneMatch(arrival -> arrival.inlet() == consumer.inlet))
                .collect(Collectors.toList());
        free.forEach(lingering::remove);
        free.forEach(consumer -> consumer.inlet.close());
        session.connection.temporaries.closeDeleted();
    }
}
