package io.quayside.sqs.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.DirectoryEntry;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sns.FilterPolicyValidator;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.mapping.sns.delivery.SubscriptionPolicyJson;
import io.quayside.sqs.action.AttributeParsing;
import io.quayside.sqs.action.RequestContext;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.api.JsonAttribute;
import java.util.Map;
import java.util.Set;

/**
 * Parses and shows the attributes of one topic's subscriptions.
 *
 * @param prefix the start of an error message, which SNS words differently for each action
 */
record SubscriptionAttributes(RequestContext caller, ResolvedResource<ExchangeDefinition> topic, String prefix) {
    static final String BINDING_KEY = "BindingKey";
    private static final String RAW = "RawMessageDelivery";

    private static final String FILTER = "FilterPolicy";
    private static final String SCOPE = "FilterPolicyScope";
    private static final String REDRIVE = "RedrivePolicy";
    private static final String DELIVERY = StoredDeliveryPolicies.ATTRIBUTE;
    private static final String TARGET = "deadLetterTargetArn";
    private static final String ON_BODY = "MessageBody";
    private static final String ON_ATTRIBUTES = "MessageAttributes";
    private static final Set<String> SETTABLE = Set.of(RAW, FILTER, SCOPE, REDRIVE, DELIVERY, ReplayPolicy.ATTRIBUTE);
    private static final Set<String> UNSUPPORTED = Set.of("SubscriptionRoleArn");

    TopicSubscription changed(TopicSubscription from, Map<String, String> stated) {
        stated.forEach((name, value) -> {
            if (UNSUPPORTED.contains(name) ? !value.isEmpty() : !SETTABLE.contains(name)) {
                throw wrong(
                        UNSUPPORTED.contains(name)
                                ? name + ": it is not supported"
                                : prefix.isEmpty() ? "AttributeName" : "Unknown attribute " + name);
            }
        });
        boolean onBody = stated.containsKey(SCOPE) ? isOnBody(stated.get(SCOPE)) : from.filtersBody();
        TopicSubscription changed = new TopicSubscription(
                from.exchange(),
                from.queue(),
                from.origin(),
                stated.containsKey(RAW) ? isRaw(stated.get(RAW)) : from.raw(),
                filter(stated.getOrDefault(FILTER, from.filterPolicy()), onBody),
                onBody,
                from.redriveQueue(),
                from.endpoint());
        return stated.containsKey(REDRIVE) ? withRedrivePolicy(changed, stated.get(REDRIVE)) : changed;
    }

    /**
     * Returns the delivery policy that a subscription has after a request, or an empty string for none.
     *
     * @param changed the subscription with the request's other attributes
     */
    String deliveryPolicy(TopicSubscription changed, String earlier, Map<String, String> stated) {
        String policy = stated.getOrDefault(DELIVERY, earlier);
        if (changed.endpoint() == null && !policy.isEmpty()) {
            throw wrong(DELIVERY + ": it is supported only for http and https subscriptions");
        }
        try {
            return SubscriptionPolicyJson.normalize(policy, changed.raw());
        } catch (MalformedException e) {
            throw wrong(DELIVERY + ": " + e.text());
        }
    }

    String storedDeliveryPolicy(TopicSubscription subscription) {
        return new StoredDeliveryPolicies(topic.profile()).ofSubscription(subscription.queue());
    }

    /** A binding always delivers the raw message, and is filtered only by its exchange's type. */
    void requireFitForBinding(Map<String, String> stated) {
        stated.forEach((name, value) -> {
            if (!name.equals(BINDING_KEY)
                    && !name.equals(ReplayPolicy.ATTRIBUTE)
                    && !(name.equals(RAW) ? isRaw(value) : value.isEmpty())) {
                throw wrong(
                        name
                                + ": a subscription with a BindingKey is an AMQP binding, which is raw and has no other attribute than a ReplayPolicy");
            }
        });
    }

    void describe(ExchangeRoute route, ObjectNode attributes) {
        boolean isPending = route instanceof TopicSubscription subscription && subscription.isPending();
        attributes.put("ConfirmationWasAuthenticated", !isPending).put("PendingConfirmation", isPending);
        if (route instanceof Binding binding) {
            attributes.put(RAW, true).put(BINDING_KEY, binding.key());
        } else if (route instanceof TopicSubscription subscription) {
            attributes
                    .put(RAW, subscription.raw())
                    .put("SubscriptionPrincipal", subscription.origin().subscriberId());
            if (subscription.filter().isPresent()) {
                attributes
                        .put(FILTER, subscription.filterPolicy())
                        .put(SCOPE, subscription.filtersBody() ? ON_BODY : ON_ATTRIBUTES);
            }
            if (subscription.endpoint() != null) {
                describeDeliveryPolicy(subscription, attributes);
            }
            if (!subscription.redriveQueue().isEmpty()) {
                String arn = caller.inRegionOf(
                        subscription.origin().redriveQueueId(), topic.account().queueArn(subscription.redriveQueue()));
                attributes.put(
                        REDRIVE,
                        JsonNodeFactory.instance.objectNode().put(TARGET, arn).toString());
            }
        }
    }

    private void describeDeliveryPolicy(TopicSubscription subscription, ObjectNode attributes) {
        attributes.put(
                StoredDeliveryPolicies.EFFECTIVE_ATTRIBUTE,
                new StoredDeliveryPolicies(topic.profile()).effectiveForSubscription(subscription.queue()));
        if (!storedDeliveryPolicy(subscription).isEmpty()) {
            attributes.put(DELIVERY, storedDeliveryPolicy(subscription));
        }
    }

    /** Returns the core's name for the queue that a subscription names. As in SNS, the queue need not exist yet. */
    String queueName(Arn arn, String parameter) {
        if (!arn.account().equals(topic.account().id())) {
            throw wrong(parameter + " Reason: the queue must be in the topic's account");
        }
        if (arn.name().getBytes(UTF_8).length > Resource.MAX_NAME_BYTES) {
            throw wrong(parameter + " Reason: the queue's name is too long");
        }
        return topic.account().queue(arn).map(DirectoryEntry::name).orElse(arn.name());
    }

    boolean isFifo(String queue) {
        return topic.account()
                .vhost()
                .queues()
                .findByOwnName(queue)
                .map(entry -> entry.definition().isFifo())
                .orElse(queue.endsWith(".fifo"));
    }

    private boolean isRaw(String value) {
        return AttributeParsing.flag(value)
                .orElseThrow(() -> wrong(RAW + ": Invalid value [" + value + "]. Must be true or false."));
    }

    private boolean isOnBody(String scope) {
        if (!scope.equals(ON_BODY) && !scope.equals(ON_ATTRIBUTES)) {
            throw wrong(SCOPE + ": Invalid value [" + scope + "]. Please use either MessageBody or MessageAttributes");
        }
        return scope.equals(ON_BODY);
    }

    private String filter(String policy, boolean onBody) {
        try {
            return FilterPolicyValidator.validate(policy, onBody);
        } catch (MalformedException e) {
            throw wrong(e.text());
        }
    }

    private TopicSubscription withRedrivePolicy(TopicSubscription subscription, String policy) {
        if (policy.isEmpty()) {
            return subscription.withRedriveQueue("", "");
        }
        String target = JsonAttribute.object(policy, Set.of(TARGET), why -> wrong(REDRIVE + ": " + why))
                .path(TARGET)
                .asText();
        Arn arn = Arn.parse(AwsService.SQS, target)
                .orElseThrow(() -> wrong(REDRIVE + ": " + TARGET + " is an invalid arn"));
        String queue = queueName(arn, REDRIVE);
        if (isFifo(subscription.queue()) && !isFifo(queue)) {
            throw wrong(REDRIVE + ": must use a FIFO queue as DLQ for a FIFO Subscription to a FIFO Topic.");
        }
        return subscription.withRedriveQueue(queue, caller.inRegionOf(target, arn));
    }

    private AwsException wrong(String why) {
        return AwsException.invalidParameter(prefix + why);
    }
}
