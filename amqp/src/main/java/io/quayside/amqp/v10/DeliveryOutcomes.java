package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.amqp.v10.endpoint.OutgoingDelivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.api.Session;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueRules;
import io.quayside.mapping.amqp10.OutcomeAnnotations;
import io.quayside.mapping.content.MalformedException;
import java.util.ArrayList;
import java.util.Date;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transaction.TransactionalState;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/** Tracks one consumer's unsettled deliveries, and applies each AMQP outcome to its lease. */
final class DeliveryOutcomes {
    private static final Symbol DELAY = Symbol.valueOf("x-opt-delivery-delay");
    private static final Symbol TIME = Symbol.valueOf("x-opt-delivery-time");
    private static final Symbol MAX_DELIVERIES = Symbol.valueOf("x-opt-max-deliveries");

    private final OutboundLink end;
    private final Map<Receipt, OutgoingDelivery> unsettled = new LinkedHashMap<>();

    /** The deliveries whose messages have gone back to their queue, and that the client has yet to settle. */
    private final Set<OutgoingDelivery> timedOut = new HashSet<>();

    /** The outcome of a delivery that the client settles or abandons without stating one. */
    private LeaseOutcome defaultOutcome = LeaseOutcome.FAILED;

    DeliveryOutcomes(OutboundLink end) {
        this.end = end;
    }

    /**
     * A default outcome must not lose a message, so only "released" is honoured. The reply states the default in force.
     */
    void negotiateDefault(Source source) {
        if (source.getDefaultOutcome() instanceof Released) {
            defaultOutcome = LeaseOutcome.RELEASED;
        } else {
            source.setDefaultOutcome(failed());
        }
    }

    void expect(OutgoingDelivery transfer, Receipt receipt) {
        transfer.setContext(receipt);
        unsettled.put(receipt, transfer);
    }

    boolean hasTimedOut() {
        return !timedOut.isEmpty();
    }

    /** Deliveries time out in the order in which they were sent. */
    void releaseOldest() {
        unsettled.entrySet().stream().findFirst().map(Map.Entry::copyOf).ifPresent(oldest -> {
            forget(oldest.getValue(), oldest.getKey());
            timedOut.add(oldest.getValue());
            oldest.getValue().update(Released.getInstance());
            end.core.tell(new Request.Settle(List.of(oldest.getKey()), LeaseOutcome.RETURNED));
        });
    }

    void updated(OutgoingDelivery transfer) {
        if (!(transfer.context() instanceof Receipt receipt)) {
            if (timedOut.remove(transfer)) {
                transfer.settle(Released.getInstance());
            }
            return;
        }
        DeliveryState state = transfer.remoteState();
        Amqp10Transaction transaction =
                end.links.transactionOf(transfer.remoteState()).orElse(null);
        if (transaction != null
                && state instanceof TransactionalState provisional
                && provisional.getOutcome() != null) {
            enlist(transaction, transfer, receipt, provisional);
        } else if (state instanceof org.apache.qpid.proton.amqp.messaging.Outcome || transfer.isRemotelySettled()) {
            applyOutcome(transfer, receipt, state);
        }
    }

    private void applyOutcome(OutgoingDelivery transfer, Receipt receipt, @Nullable DeliveryState state) {
        if (state instanceof Modified modified && !annotate(receipt, modified)) {
            return;
        }
        forget(transfer, receipt);
        Request<Request.Done> request = state instanceof Modified modified && !isDiscard(modified)
                ? new Request.Requeue(receipt, requeueOptions(modified))
                : new Request.Settle(List.of(receipt), outcome(state));
        if (transfer.isRemotelySettled()) {
            end.core.tell(request);
        } else {
            end.ask(request, done -> settle(transfer, state));
        }
    }

    /** Returns false if the annotations have ended the link. */
    private boolean annotate(Receipt receipt, Modified modified) {
        try {
            Map<String, Value> kept =
                    OutcomeAnnotations.toKeep(annotationsOf(modified), Set.of(DELAY, TIME, MAX_DELIVERIES));
            if (!kept.isEmpty()) {
                end.askOrFail(new Request.Annotate(receipt, kept));
            }
            return true;
        } catch (MalformedException e) {
            end.fail(new Amqp10Exception(AmqpError.DECODE_ERROR, "the annotations of an outcome: " + e.text()));
            return false;
        }
    }

    /** This is how RabbitMQ's clients dead-letter a message with annotations. To other clients, it means "not this link". */
    private boolean isDiscard(Modified modified) {
        return Boolean.TRUE.equals(modified.getUndeliverableHere())
                && modified.getMessageAnnotations() != null
                && end.links.isRabbitMqClient();
    }

    private static Map<?, ?> annotationsOf(Modified modified) {
        return requireNonNullElse((Map<?, ?>) modified.getMessageAnnotations(), Map.of());
    }

    private void enlist(
            Amqp10Transaction transaction, OutgoingDelivery transfer, Receipt receipt, TransactionalState state) {
        forget(transfer, receipt);
        transaction.settle(end.core, receipt, outcome(state.getOutcome()));
        if (transfer.isRemotelySettled()) {
            return;
        }
        transaction.await(new Amqp10Transaction.Unsettled() {
            @Override
            public void conclude(boolean committed) {
                settle(transfer, committed ? (DeliveryState) state.getOutcome() : failed());
            }

            @Override
            public void restore(Session from) {
                if (transfer.isRemotelySettled() || end.isEnding()) {
                    conclude(false);
                } else {
                    expect(transfer, receipt);
                    end.core.ask(
                            new Request.TransferLease(from.id(), receipt),
                            Reply.onRefusal(goneBack -> conclude(false)));
                }
            }
        });
    }

    private void forget(OutgoingDelivery transfer, Receipt receipt) {
        transfer.setContext(null);
        unsettled.remove(receipt);
    }

    private void settle(OutgoingDelivery transfer, @Nullable DeliveryState state) {
        if (!end.isEnding()) {
            transfer.settle(state);
        }
    }

    private LeaseOutcome outcome(@Nullable Object state) {
        if (state instanceof Accepted) {
            return LeaseOutcome.ACCEPTED;
        } else if (state instanceof Rejected || (state instanceof Modified modified && isDiscard(modified))) {
            return LeaseOutcome.REJECTED;
        } else if (state instanceof Modified modified && Boolean.TRUE.equals(modified.getDeliveryFailed())) {
            return LeaseOutcome.FAILED;
        } else if (state instanceof Released || state instanceof Modified) {
            // A JMS provider releases only the prefetched messages that its application has not seen.
            return end.isJms() ? LeaseOutcome.RELEASED : LeaseOutcome.RETURNED;
        }
        return defaultOutcome;
    }

    private RequeueOptions requeueOptions(Modified modified) {
        Map<?, ?> annotations = annotationsOf(modified);
        return new RequeueOptions(
                Boolean.TRUE.equals(modified.getDeliveryFailed()),
                Boolean.TRUE.equals(modified.getUndeliverableHere()),
                delayMillis(annotations),
                annotations.get(MAX_DELIVERIES) instanceof Number most && most.longValue() > 0
                        ? most.longValue()
                        : QueueRules.NO_LIMIT);
    }

    private long delayMillis(Map<?, ?> annotations) {
        long now = end.links.broker.clock().millis();
        if (annotations.get(TIME) instanceof Date time) {
            return Math.max(time.toInstant().toEpochMilli(), now) - now;
        } else if (annotations.get(TIME) instanceof Number time) {
            return Math.max(time.longValue(), now) - now;
        }
        return annotations.get(DELAY) instanceof Number millis ? millis.longValue() : 0;
    }

    private static Modified failed() {
        Modified failed = new Modified();
        failed.setDeliveryFailed(true);
        return failed;
    }

    /**
     * Before closing, JMS clients report each message that their application saw, and say nothing about prefetched
     * ones. Counting those as failed would add a failure to a thousand unseen messages whenever a consumer comes and
     * goes.
     */
    void endedByClient() {
        if (end.isJms()) {
            defaultOutcome = LeaseOutcome.RELEASED;
        }
    }

    /** A delivery that was still waiting for credit or a window has not failed. */
    void settleRemaining() {
        Map<LeaseOutcome, List<Receipt>> byOutcome = new EnumMap<>(LeaseOutcome.class);
        unsettled.forEach((receipt, transfer) -> byOutcome
                .computeIfAbsent(
                        end.sender.withdraw(transfer) ? LeaseOutcome.RELEASED : defaultOutcome,
                        first -> new ArrayList<>())
                .add(receipt));
        byOutcome.forEach((outcome, receipts) -> end.core.tell(new Request.Settle(receipts, outcome)));
    }
}
