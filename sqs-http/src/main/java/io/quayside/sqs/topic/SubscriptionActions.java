package io.quayside.sqs.topic;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.AwsAccount;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.api.PageTokens;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The actions on existing subscriptions. An AMQP binding of a queue counts as a subscription. */
public final class SubscriptionActions {
    private static final String PARAMETER = "SubscriptionArn";
    private static final Pattern ENDS_WITH_ID =
            Pattern.compile("(.*):([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", Pattern.DOTALL);

    private SubscriptionActions() {}

    public static void attributes(ActionCall call) {
        find(
                call,
                (topic, route) -> new SubscriptionReplays(call, topic, "")
                        .find(
                                route,
                                replay -> call.answer(answer -> {
                                    ObjectNode attributes =
                                            describe(call, topic.account(), route, answer.putObject("Attributes"));
                                    new SubscriptionAttributes(call.caller(), topic, "").describe(route, attributes);
                                    replay.ifPresent(task -> SubscriptionReplays.describe(route, task, attributes));
                                })),
                SubscriptionActions::notFound);
    }

    public static void setAttribute(ActionCall call) {
        Map<String, String> stated = Map.of(
                call.parameters().required("AttributeName"),
                call.parameters().text("AttributeValue").orElse(""));
        find(
                call,
                (topic, route) -> {
                    SubscriptionAttributes attributes = new SubscriptionAttributes(call.caller(), topic, "");
                    String replayPolicy = stated.get(ReplayPolicy.ATTRIBUTE);
                    if (replayPolicy != null) {
                        new SubscriptionReplays(call, topic, "").set(route, replayPolicy);
                    } else if (route instanceof TopicSubscription from) {
                        TopicSubscription to = attributes.changed(from, stated);
                        String policy = attributes.deliveryPolicy(to, attributes.storedDeliveryPolicy(from), stated);
                        SubscribeAction.store(
                                call,
                                topic,
                                new Request.Subscribe(from, to),
                                SubscriptionActions::setAttribute,
                                () -> finishChange(call, topic, to, policy));
                    } else if (stated.containsKey(SubscriptionAttributes.BINDING_KEY)) {
                        throw AwsException.invalidParameter(
                                "BindingKey: it cannot be changed. Subscribe with the new key, and unsubscribe the old.");
                    } else {
                        attributes.requireFitForBinding(stated);
                        call.done();
                    }
                },
                SubscriptionActions::notFound);
    }

    public static void unsubscribe(ActionCall call) {
        find(
                call,
                (topic, route) -> {
                    ResolvedResource<ExchangeDefinition> both = SubscribeAction.withQueue(
                            call, topic, route.destination().name());
                    if (route instanceof TopicSubscription subscription) {
                        call.askThen(
                                both,
                                new Request.Unsubscribe(subscription),
                                done -> finishChange(call, topic, subscription, ""));
                    } else {
                        call.askThen(both, new Request.Unbind((Binding) route), done -> call.done());
                    }
                },
                call::done);
    }

    /** Does what is left once the core has changed or removed a subscription, and answers. */
    private static void finishChange(
            ActionCall call,
            ResolvedResource<ExchangeDefinition> topic,
            TopicSubscription subscription,
            String deliveryPolicy) {
        if (subscription.endpoint() != null) {
            call.caller().sqsContext().httpSubscriptions.changed();
        }
        DeliveryPolicyWriter.write(call, topic, subscription, deliveryPolicy, call::done);
    }

    public static void listAll(ActionCall call) {
        list(call, call.caller().defaultAccount(), Set.of(), null);
    }

    public static void listByTopic(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(call);
        list(call, topic.account(), topic.granted(), topic.name());
    }

    private static void list(ActionCall call, AwsAccount account, Set<Resource> granted, @Nullable String onlyTopic) {
        String last = PageTokens.last(AwsService.SNS, call.parameters());
        Matcher resumed = ENDS_WITH_ID.matcher(last);
        if (!last.isEmpty() && !resumed.matches()) {
            throw PageTokens.invalid(AwsService.SNS, call.parameters().required("NextToken"));
        }
        Request.ListRoutes request = new Request.ListRoutes(
                requireNonNullElse(onlyTopic, last.isEmpty() ? "" : resumed.group(1)),
                last.isEmpty() ? null : UUID.fromString(resumed.group(2)),
                onlyTopic == null,
                TopicActions.PAGE_SIZE + 1);
        call.askThen(
                account,
                granted,
                request,
                feeds -> call.answer(answer -> {
                    ArrayNode subscriptions = answer.putArray("Subscriptions");
                    feeds.stream().limit(TopicActions.PAGE_SIZE).forEach(route -> {
                        ObjectNode listed = describe(call, account, route, subscriptions.addObject());
                        if (route instanceof TopicSubscription subscription && subscription.isPending()) {
                            listed.put(PARAMETER, "PendingConfirmation");
                        }
                    });
                    if (feeds.size() > TopicActions.PAGE_SIZE) {
                        ExchangeRoute end = feeds.get(TopicActions.PAGE_SIZE - 1);
                        answer.put("NextToken", PageTokens.of(end.exchange() + ":" + end.id()));
                    }
                }),
                call::toAwsException);
    }

    static String arn(ActionCall call, AwsAccount account, ExchangeRoute route) {
        return topicArn(call, account, route) + ":" + route.id();
    }

    /** A binding stores no ARNs, so it is shown in the region of the request's topic. */
    private static String topicArn(ActionCall call, AwsAccount account, ExchangeRoute route) {
        Arn topic = account.topicArn(route.exchange());
        return route instanceof TopicSubscription subscription
                ? call.caller().inRegionOf(subscription.origin().topicId(), topic)
                : call.inTopicsRegion(topic);
    }

    private static ObjectNode describe(
            ActionCall call, AwsAccount account, ExchangeRoute route, ObjectNode subscription) {

        subscription
                .put(PARAMETER, arn(call, account, route))
                .put("TopicArn", topicArn(call, account, route))
                .put("Owner", account.id());
        if (route instanceof TopicSubscription byHttp && byHttp.endpoint() != null) {
            HttpSubscriptionActions.describe(byHttp.endpoint(), subscription);
            return subscription;
        }
        Arn queue = account.queueArn(route.destination().name());
        return subscription
                .put("Protocol", "sqs")
                .put(
                        "Endpoint",
                        route instanceof TopicSubscription bySqs
                                ? call.caller().inRegionOf(bySqs.origin().queueId(), queue)
                                : call.inTopicsRegion(queue));
    }

    private static void find(
            ActionCall call,
            BiConsumer<ResolvedResource<ExchangeDefinition>, ExchangeRoute> ifFound,
            Runnable otherwise) {
        Matcher parts = ENDS_WITH_ID.matcher(
                TopicLookup.requireElements(PARAMETER, call.parameters().required(PARAMETER)));
        Arn topicArn = Arn.parse(AwsService.SNS, parts.matches() ? parts.group(1) : "")
                .orElseThrow(() -> AwsException.invalidParameter("SubscriptionId"));
        call.resolver()
                .topic(topicArn)
                .ifPresentOrElse(
                        topic -> call.askThen(
                                topic,
                                new Request.FindRoute(topic.name(), UUID.fromString(parts.group(2))),
                                found -> found.ifPresentOrElse(route -> ifFound.accept(topic, route), otherwise)),
                        otherwise);
    }

    private static void notFound() {
        throw new AwsException(AwsError.NOT_FOUND, "Subscription does not exist");
    }
}
