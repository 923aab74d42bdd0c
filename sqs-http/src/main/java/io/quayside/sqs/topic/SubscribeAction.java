package io.quayside.sqs.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Subscribe. Subscribes a queue or an endpoint to a topic, or finds the identical existing subscription. */
public final class SubscribeAction {
    private static final Set<String> OTHER_PROTOCOLS =
            Set.of("email", "email-json", "sms", "application", "lambda", "firehose");

    private SubscribeAction() {}

    public static void run(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(call);
        String protocol = call.parameters().required("Protocol");
        if (protocol.matches("(?i)https?")) {
            HttpSubscriptionActions.subscribe(call, topic, protocol.toLowerCase(Locale.ROOT));
            return;
        } else if (!protocol.equalsIgnoreCase("sqs")) {
            throw AwsException.invalidParameter(
                    OTHER_PROTOCOLS.contains(protocol)
                            ? "Protocol Reason: " + protocol + " is not supported. Subscribe by sqs, http or https."
                            : "Amazon SNS does not support this protocol string: " + protocol);
        }
        SubscriptionAttributes plain = new SubscriptionAttributes(call.caller(), topic, "");
        String written = call.parameters().text("Endpoint").orElse("");
        Arn endpoint =
                Arn.parse(AwsService.SQS, written).orElseThrow(() -> AwsException.invalidParameter("SQS endpoint ARN"));
        String queue = plain.queueName(endpoint, "Endpoint");
        // An exchange that was declared over AMQP may feed any kind of queue.
        if (plain.isFifo(queue)
                && topic.definition().type() == ExchangeType.UNDECIDED
                && !new TopicAttributes(topic.profile()).isFifo()) {
            throw AwsException.invalidParameter(
                    "Invalid parameter: Endpoint Reason: FIFO SQS Queues can not be subscribed to standard SNS topics");
        }
        SubscriptionAttributes attributes = new SubscriptionAttributes(call.caller(), topic, "Attributes Reason: ");
        Map<String, String> stated = call.parameters().textsByName("Attributes");
        if (stated.containsKey(SubscriptionAttributes.BINDING_KEY)) {
            attributes.requireFitForBinding(stated);
            bind(
                    call,
                    topic,
                    Binding.toQueue(topic.name(), queue, stated.get(SubscriptionAttributes.BINDING_KEY), Map.of()),
                    stated.getOrDefault(ReplayPolicy.ATTRIBUTE, ""));
            return;
        }
        TopicSubscription.Origin origin =
                origin(call, topic).withQueueIds(call.caller().inRegionOf(written, endpoint), "");
        storeOrFind(
                call,
                topic,
                new TopicSubscription(topic.name(), queue, origin, false, "", false, ""),
                (subscription, answer) -> describe(call, topic, subscription, answer));
    }

    /** Stores {@code fresh} with the requested attributes, or checks that the existing subscription has them. */
    static void storeOrFind(
            ActionCall call,
            ResolvedResource<ExchangeDefinition> topic,
            TopicSubscription fresh,
            BiConsumer<TopicSubscription, ObjectNode> describe) {
        SubscriptionAttributes attributes = new SubscriptionAttributes(call.caller(), topic, "Attributes Reason: ");
        call.askThen(topic, new Request.FindSubscription(topic.name(), fresh.queue()), found -> {
            TopicSubscription existing = found.orElse(null);
            Map<String, String> stated = call.parameters().textsByName("Attributes");
            TopicSubscription wanted = attributes.changed(found.orElse(fresh), stated);
            String storedPolicy = found.map(attributes::storedDeliveryPolicy).orElse("");
            String policy = attributes.deliveryPolicy(wanted, storedPolicy, stated);
            // The policy is stored second, so a request that failed halfway leaves a pending subscription without it.
            boolean hasSamePolicy = policy.equals(storedPolicy) || (wanted.isPending() && storedPolicy.isEmpty());
            // The same queue in another region is no difference.
            if (existing != null
                    && !(hasSamePolicy && wanted.withOrigin(existing.origin()).equals(existing))) {
                throw existsWithOtherAttributes();
            }
            Runnable finish = () -> DeliveryPolicyWriter.write(
                    call, topic, wanted, policy, () -> call.answer(answer -> describe.accept(wanted, answer)));
            SubscriptionReplays replays = new SubscriptionReplays(call, topic, "Attributes Reason: ");
            replays.checkForSubscribe(
                    found,
                    stated.getOrDefault(ReplayPolicy.ATTRIBUTE, ""),
                    replay -> replays.store(
                            new Request.Subscribe(existing, wanted), replay, SubscribeAction::run, finish));
        });
    }

    static AwsException existsWithOtherAttributes() {
        return AwsException.invalidParameter(
                "Attributes Reason: Subscription already exists with different attributes");
    }

    /** @param again restarts the action, if another request has changed the subscription meanwhile */
    static void store(
            ActionCall call,
            ResolvedResource<ExchangeDefinition> topic,
            Request.Subscribe request,
            Consumer<ActionCall> again,
            Runnable next) {
        call.askThen(
                topic.account(),
                grantsFor(call, topic, request.to()),
                request,
                orRetry(call, again, next),
                refusal -> toAwsException(call, refusal));
    }

    static Set<Resource> grantsFor(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, TopicSubscription subscription) {
        return withQueue(call, withQueue(call, topic, subscription.queue()), subscription.redriveQueue())
                .granted();
    }

    static Consumer<Boolean> orRetry(ActionCall call, Consumer<ActionCall> again, Runnable next) {
        return wasCurrent -> {
            if (wasCurrent) {
                next.run();
            } else {
                again.accept(call);
            }
        };
    }

    static AwsException toAwsException(ActionCall call, Refusal refusal) {
        return refusal.reason() == Refusal.Reason.CONFLICT
                ? new AwsException(AwsError.TOO_MANY_FILTERS, refusal.text())
                : call.toAwsException(refusal);
    }

    /** A queue's policy can allow a caller to subscribe the queue, but never forbids it. */
    static ResolvedResource<ExchangeDefinition> withQueue(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, String queue) {
        return topic.alsoGranted(call.resolver().grantToSend(topic.account(), queue));
    }

    private static void bind(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, Binding binding, String replayPolicy) {
        if (binding.key().getBytes(UTF_8).length > Resource.MAX_NAME_BYTES) {
            throw AwsException.invalidParameter(
                    "Attributes Reason: BindingKey: Must be at most " + Resource.MAX_NAME_BYTES + " bytes.");
        }
        SubscriptionReplays replays = new SubscriptionReplays(call, topic, "Attributes Reason: ");
        Runnable finish = () -> call.answer(answer -> describe(call, topic, binding, answer));
        call.askThen(
                topic,
                new Request.FindRoute(topic.name(), binding.id()),
                existing -> replays.checkForSubscribe(
                        existing,
                        replayPolicy,
                        replay -> store(call, topic, binding, () -> replays.startForBinding(binding, replay, finish))));
    }

    private static void store(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, Binding binding, Runnable next) {
        call.askThen(
                topic.account(),
                withQueue(call, topic, binding.destination().name()).granted(),
                new Request.Bind(binding),
                done -> next.run(),
                refusal -> refusal.reason() == Refusal.Reason.NOT_FOUND
                        ? AwsException.invalidParameter("Endpoint Reason: " + refusal.text())
                        : call.toAwsException(refusal));
    }

    static TopicSubscription.Origin origin(ActionCall call, ResolvedResource<ExchangeDefinition> topic) {
        return new TopicSubscription.Origin(
                call.caller().identity().arn(),
                call.inTopicsRegion(topic.arn()),
                call.caller().serverUrl());
    }

    private static void describe(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, ExchangeRoute route, ObjectNode answer) {
        answer.put("SubscriptionArn", SubscriptionActions.arn(call, topic.account(), route));
    }
}
