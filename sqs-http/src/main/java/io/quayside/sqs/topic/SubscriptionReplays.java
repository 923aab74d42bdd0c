package io.quayside.sqs.topic;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.Request;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.AttributeParsing;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps the ReplayPolicy of one topic's subscriptions. A policy is stored only as the note of the core's replay, after the id
 * of its subscription, because a queue may have several bindings to the topic.
 *
 * @param prefix the start of an error message, which SNS words differently for each action
 */
record SubscriptionReplays(ActionCall call, ResolvedResource<ExchangeDefinition> topic, String prefix) {
    /** Gives {@code then} a policy that is valid for this topic, or nothing if the text asks for no replay. */
    void check(String text, Consumer<Optional<ReplayPolicy>> then) {
        Optional<ReplayPolicy> policy =
                ReplayPolicy.parse(text, call.caller().broker().clock().millis(), this::wrong);
        if (policy.isEmpty()) {
            then.accept(policy);
            return;
        }
        call.askThen(topic, new Request.FindArchiveStart(topic.name()), archiveStart -> {
            if (archiveStart.isEmpty()) {
                throw wrong("Topic does not have an ArchivePolicy");
            }
            then.accept(policy);
        });
    }

    /**
     * Gives {@code then} the replay that a Subscribe must start. Applications subscribe each time that they start, so a
     * policy that the subscription already has starts none.
     */
    void checkForSubscribe(
            Optional<? extends ExchangeRoute> existing, String text, Consumer<Optional<ReplayPolicy>> then) {
        check(text, policy -> {
            if (policy.isEmpty() || existing.isEmpty()) {
                then.accept(policy);
                return;
            }
            find(existing.get(), task -> {
                if (task.isEmpty() && existing.get() instanceof Binding) {
                    // The binding and its replay are two requests, and the core forgets a binding's old replay.
                    then.accept(policy);
                } else if (task.filter(found -> AttributeParsing.same(policyOf(found), text))
                        .isPresent()) {
                    then.accept(Optional.empty());
                } else {
                    throw SubscribeAction.existsWithOtherAttributes();
                }
            });
        });
    }

    /** Replaces the subscription's replay. An empty policy only stops it. */
    void set(ExchangeRoute route, String text) {
        check(text, policy -> {
            if (policy.isPresent() && route instanceof TopicSubscription subscription) {
                store(
                        new Request.Subscribe(subscription, subscription),
                        policy,
                        SubscriptionActions::setAttribute,
                        call::done);
            } else {
                cancel(route, () -> startForBinding(route, policy, call::done));
            }
        });
    }

    /** Like {@link SubscribeAction#store}, and starts the replay in the same step. */
    void store(Request.Subscribe request, Optional<ReplayPolicy> policy, Consumer<ActionCall> again, Runnable next) {
        if (policy.isEmpty()) {
            SubscribeAction.store(call, topic, request, again, next);
            return;
        }
        ReplayPolicy replay = policy.get();
        call.askThen(
                topic.account(),
                SubscribeAction.grantsFor(call, topic, request.to()),
                new Request.SubscribeAndReplay(request, replay.since(), replay.until(), note(request.to(), replay)),
                SubscribeAction.orRetry(call, again, next),
                this::toAwsException);
    }

    void startForBinding(ExchangeRoute binding, Optional<ReplayPolicy> policy, Runnable next) {
        if (policy.isEmpty()) {
            next.run();
            return;
        }
        ReplayPolicy replay = policy.get();
        ReplayOrder order = new ReplayOrder(
                Resource.exchange(topic.name()),
                binding.destination().name(),
                ReplayOrder.Scope.ROUTED,
                replay.since(),
                replay.until(),
                null,
                0,
                note(binding, replay));
        call.askThen(
                topic.account(),
                withQueueOf(binding).granted(),
                new Request.StartReplay(order),
                task -> next.run(),
                this::toAwsException);
    }

    private void cancel(ExchangeRoute route, Runnable next) {
        find(
                route,
                task -> task.ifPresentOrElse(
                        found -> call.askThen(
                                withQueueOf(route), new Request.CancelReplay(found.id()), ended -> next.run()),
                        next));
    }

    /** Finds the subscription's latest replay, unless that was cancelled. */
    void find(ExchangeRoute route, Consumer<Optional<ReplayTask>> then) {
        call.askThen(
                topic,
                new Request.ListReplays(),
                tasks -> then.accept(tasks.stream()
                        .filter(task -> task.order().source().equals(Resource.exchange(topic.name()))
                                && task.order().note().startsWith(route.id() + " "))
                        .findFirst()
                        .filter(task -> task.status() != ReplayTask.Status.CANCELLED)));
    }

    static void describe(ExchangeRoute route, ReplayTask task, ObjectNode attributes) {
        boolean isPending = route instanceof TopicSubscription subscription && subscription.isPending();
        String status = switch (task.status()) {
            case RUNNING -> isPending ? "Pending" : "In Progress";
            case COMPLETED -> "Completed";
            case CANCELLED, NO_SOURCE, NO_DESTINATION, TOO_LARGE, DAMAGED -> "Failed";
        };
        attributes.put(ReplayPolicy.ATTRIBUTE, policyOf(task)).put("ReplayStatus", status);
    }

    private static String note(ExchangeRoute route, ReplayPolicy policy) {
        return route.id() + " " + policy.text();
    }

    private static String policyOf(ReplayTask task) {
        return task.order().note().split(" ", 2)[1];
    }

    private ResolvedResource<ExchangeDefinition> withQueueOf(ExchangeRoute route) {
        return SubscribeAction.withQueue(call, topic, route.destination().name());
    }

    private AwsException toAwsException(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_FOUND, LOCKED, INVALID -> wrong(refusal.text());
            case EXHAUSTED -> new AwsException(AwsError.TOO_MANY_REPLAYS, refusal.text());
            default -> SubscribeAction.toAwsException(call, refusal);
        };
    }

    private AwsException wrong(String why) {
        return AwsException.invalidParameter(prefix + ReplayPolicy.ATTRIBUTE + ": " + why);
    }
}
