package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOptions.Transaction;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.amqp10.Amqp10Sections;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.transaction.TransactionalState;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/**
 * A link on which the client publishes. A message is accepted once it is durable. Credit stops during an alarm, and
 * while the user is ahead of its rate limit.
 */
final class ProducerLink extends InboundLink {

    private final @Nullable IdempotentProducer idempotent;

    /** Null on the anonymous relay, where each message carries its own address. */
    private @Nullable LinkAddress fixedAddress;

    /** Set if the destination of the next message to be answered could not be created. */
    private @Nullable Amqp10Exception creationFailure;

    ProducerLink(ReceivingEndpoint receiver, ConnectionLinks links) {
        super(receiver, links, links.broker.maxBodyBytes());
        this.idempotent = IdempotentProducer.of(receiver, links.user.name());
    }

    @Override
    void attach() {
        if (!(receiver.remote().getTarget() instanceof Target asked)) {
            throw Amqp10Exception.notSupported("links without a target");
        }
        links.pauseIfAheadOfRate();
        Target target = (Target) asked.copy();
        if (!target.getDynamic() && requireNonNullElse(target.getAddress(), "").isEmpty()) {
            open(target);
            return;
        }
        LinkAddress address = LinkAddress.of(target, links::exists);
        fixedAddress = address;
        if (links.isRabbitMqClient()) {
            checkPermission();
        }
        if (isEnding()) {
            return;
        }
        if (!createIfNeeded(target, address) && address.isQueue()) {
            core.ask(new Request.InspectQueue(address.name()), Reply.onRefusal(this::failUnlessLocked));
        } else if (!address.isJms() && !address.name().isEmpty()) {
            askOrFail(new Request.InspectExchange(address.name()));
        }
        ask(new Request.Barrier(), done -> open(target));
    }

    void checkPermission() {
        if (fixedAddress == null || isEnding()) {
            return;
        }
        String exchange = fixedAddress.isQueue() || fixedAddress.name().isEmpty()
                ? Resource.DEFAULT_EXCHANGE.name()
                : fixedAddress.name();
        Principal user = links.user.principal(links.vhost.name());
        if (!user.may(Access.WRITE, exchange)) {
            Refusal refusal = Refusal.accessRefused(
                    Access.WRITE, Resource.exchange(exchange).describeIn(links.vhost.name()), user);
            links.failSession(link.session(), Amqp10Exception.of(refusal));
        }
    }

    /** Any connection may send to an exclusive queue, because that is how replies reach it. */
    private void failUnlessLocked(Refusal refusal) {
        if (refusal.reason() != Refusal.Reason.LOCKED) {
            fail(Amqp10Exception.of(refusal));
        }
    }

    @Override
    void endedByClient(boolean closed) {
        // Only a closed link promises that no resend will come: a client that times out also closes its connection.
        if (idempotent != null && closed) {
            core.tell(new Request.ForgetProducer(idempotent.id()));
        }
    }

    @Override
    boolean canGrantCredit() {
        return links.mayPublish();
    }

    /** Credit cannot be taken back, so under a rate limit the link gets a quarter of a second's messages at a time. */
    @Override
    int creditWindow() {
        return (int) Math.max(1, Math.min(CREDIT, links.socket.tenant().maxPublishRate() / 4));
    }

    @Override
    void take(ReceivedTransfer transfer, byte[] encoded) {
        long now = links.broker.clock().millis();
        Amqp10Sections sections = new Amqp10Sections(encoded);
        sections.userId().ifPresent(this::checkUserId);
        LinkAddress address = fixedAddress != null
                ? fixedAddress
                : LinkAddress.of(sections.to(), sections.isForTopic(), links::exists);
        Message message = sections.message(now, route(address, sections));
        PublishOptions options = PublishOptions.DEFAULT
                .withDelay(sections.delayMillis(now))
                .withSendId(idempotent == null ? null : idempotent.sendId(transfer));
        links.countPublished(encoded.length, now, receiver.credit() >= 0);
        createIfMissing(address);
        if (transfer.remoteState() instanceof TransactionalState) {
            stage(
                    transfer,
                    new Request.Publish(
                            message,
                            options.in(mustBeRouted(address) ? Transaction.JOIN_IF_ROUTABLE : Transaction.JOIN)));
        } else {
            core.ask(
                    new Request.Publish(message, options),
                    Reply.of(
                            result -> answer(transfer, address, result),
                            refusal -> refuse(transfer, Amqp10Exception.of(refusal))));
        }
    }

    private void checkUserId(String claimed) {
        if (!links.user.mayClaim(claimed)) {
            throw new Amqp10Exception(
                    AmqpError.UNAUTHORIZED_ACCESS,
                    "user-id is '" + claimed + "' but the authenticated user is '" + links.user.name() + "'");
        }
    }

    private static Route route(LinkAddress address, Amqp10Sections sections) {
        List<String> keys = sections.moreRoutingKeys();
        List<String> copies =
                keys.isEmpty() ? keys : keys.stream().map(LinkAddress::name).toList();
        if (address.isQueue()) {
            return new Route("", address.name(), copies, List.of());
        }
        String key = address.key() != null ? address.key() : LinkAddress.name(sections.routingKey());
        return new Route(address.name(), key, copies, List.of());
    }

    private static boolean mustBeRouted(LinkAddress address) {
        return address.isQueue() || !address.isJms();
    }

    /** The request is queued ahead of the publish, so nothing waits and the order of messages holds. */
    private void createIfMissing(LinkAddress address) {

        if (address.isJms() && !address.resource().isReserved() && !links.exists(address.resource())) {
            core.ask(
                    new Request.EnsureExists(address.resource()),
                    Reply.onRefusal(refusal -> creationFailure = Amqp10Exception.of(refusal)));
        }
    }

    private void stage(ReceivedTransfer transfer, Request.Publish publish) {
        Amqp10Transaction transaction =
                links.transactionOf(transfer.remoteState()).orElseThrow(Amqp10Transaction::unknown);
        transaction.stage(publish);
        TransactionalState provisional = new TransactionalState();
        provisional.setTxnId(transaction.id);
        provisional.setOutcome(Accepted.getInstance());
        sendOutcome(transfer, provisional);
    }

    private void answer(ReceivedTransfer transfer, LinkAddress address, PublishResult result) {
        PublishOutcome outcome = result.outcome();
        if (outcome == PublishOutcome.QUEUE_FULL) {
            sendOutcome(
                    transfer,
                    rejectedBy(
                            result,
                            AmqpError.RESOURCE_LIMIT_EXCEEDED,
                            "maxlen",
                            "is full: it has exceeded maximum length"));
        } else if (outcome == PublishOutcome.DUPLICATE && !address.isJms() && !isJms()) {
            sendOutcome(
                    transfer,
                    rejectedBy(
                            result,
                            AmqpError.PRECONDITION_FAILED,
                            "duplicate",
                            "has a message with the same x-deduplication-header"));
        } else if (outcome != PublishOutcome.UNROUTABLE || !mustBeRouted(address)) {
            creationFailure = null;
            sendOutcome(transfer, Accepted.getInstance());
        } else if (address.isQueue() && !address.name().startsWith(QueueDefinition.REPLY_TO)) {
            refuse(
                    transfer,
                    new Amqp10Exception(
                            AmqpError.NOT_FOUND, "no " + address.resource().describeIn(links.vhost.name())));
        } else {
            // A reply to a requester that has gone must not end the link on which a service answers all its requesters.
            sendOutcome(transfer, Released.getInstance());
        }
    }

    /** The error's info names the queue and the reason, as from RabbitMQ 4.3. */
    private static Rejected rejectedBy(PublishResult result, Symbol condition, String reason, String state) {
        Rejected rejected =
                new Amqp10Exception(condition, "queue '" + result.refusingQueue() + "' " + state).toRejected();
        rejected.getError()
                .setInfo(Map.of(
                        Symbol.valueOf("queue"),
                        result.refusingQueue(),
                        Symbol.valueOf("reason"),
                        Symbol.valueOf(reason)));
        return rejected;
    }

    private void refuse(ReceivedTransfer transfer, Amqp10Exception fault) {
        Amqp10Exception cause = requireNonNullElse(creationFailure, fault);
        creationFailure = null;
        boolean hasExchangePath = fixedAddress != null && !fixedAddress.isQueue() && !fixedAddress.isJms() && !isJms();
        if (cause.is(AmqpError.NOT_FOUND) && (hasExchangePath || links.isRabbitMqClient())) {
            releaseForMissingDestination(transfer, cause);
            return;
        }
        reject(transfer, cause);
        if (links.isRabbitMqClient() && cause.is(AmqpError.UNAUTHORIZED_ACCESS) && !isEnding()) {
            links.failSession(link.session(), cause);
        }
    }

    /** As in RabbitMQ, a link ends with the queue or exchange that it is attached to. */
    private void releaseForMissingDestination(ReceivedTransfer transfer, Amqp10Exception missing) {
        sendOutcome(transfer, Released.getInstance());
        if (fixedAddress != null) {
            fail(
                    fixedAddress.isQueue()
                            ? new Amqp10Exception(AmqpError.RESOURCE_DELETED, missing.description())
                            : missing);
        }
    }
}
