package io.quayside.sqs.topic;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.call.Invocation;
import io.quayside.sqs.call.Site;
import io.quayside.sqs.call.Target;
import io.quayside.sqs.call.Webhooks;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Subscriptions by http and https, which take nothing until their endpoint has answered with a token. */
public final class Endpoints {
    private static final int MAX_URL_LENGTH = 2048;

    private Endpoints() {}

    static void subscribe(Invocation call, Target<ExchangeDefinition> topic, String protocol) {
        Webhooks webhooks = call.caller().site().webhooks;
        String url = call.parameters().text("Endpoint").orElse("");
        if (!url.startsWith(protocol + "://") || url.length() > MAX_URL_LENGTH) {
            throw AwsFault.invalidParameter("Endpoint must match the specified protocol");
        } else if (new TopicAttributes(topic.profile()).isFifo()) {
            throw AwsFault.invalidParameter("Invalid protocol type: " + protocol);
        }
        webhooks.objection(url).ifPresent(why -> {
            throw AwsFault.invalidParameter("Endpoint Reason: " + why);
        });
        TopicSubscription fresh = TopicSubscription.pending(topic.name(), Subscribe.origin(call.caller(), topic), url);
        Subscribe.settle(call, topic, fresh, (subscription, answer) -> {
            if (subscription.isPending() && !webhooks.askToConfirm(topic.account(), subscription)) {
                throw new AwsFault(AwsError.UNAVAILABLE, "Too many endpoints are being asked to confirm.");
            }
            boolean showsArn = !subscription.isPending()
                    || call.parameters()
                            .text("ReturnSubscriptionArn")
                            .filter("true"::equalsIgnoreCase)
                            .isPresent();
            answer.put(
                    "SubscriptionArn",
                    showsArn ? SubscriptionActions.arn(call, topic.account(), subscription) : "pending confirmation");
        });
    }

    public static void confirm(Invocation call) {
        confirm(call.caller().site(), call.parameters(), call.caller().loop(), call.onAnswer(), call.onFault());
    }

    /** The token is all the authority that it needs, so the request may be unsigned. */
    @SuppressWarnings("FutureReturnValueIgnored") // Either callback ends the request.
    public static void confirm(
            Site site,
            Parameters parameters,
            Executor loop,
            Consumer<ObjectNode> onAnswer,
            Consumer<AwsFault> onFault) {
        site.webhooks
                .confirm(parameters.required("TopicArn"), parameters.required("Token"))
                .whenCompleteAsync(
                        (arn, thrown) -> {
                            if (thrown != null) {
                                onFault.accept(new AwsFault(
                                        AwsError.UNAVAILABLE, "The subscription cannot be confirmed now."));
                            } else if (arn.isEmpty()) {
                                onFault.accept(AwsFault.invalidParameter("Token"));
                            } else {
                                onAnswer.accept(
                                        JsonNodeFactory.instance.objectNode().put("SubscriptionArn", arn.get()));
                            }
                        },
                        loop);
    }

    static void describe(TopicSubscription.Endpoint endpoint, ObjectNode subscription) {
        subscription
                .put("Protocol", endpoint.url().split(":", 2)[0])
                .put("Endpoint", endpoint.url().replaceFirst("^(\\w+://[^:/@]*):[^/@]*@", "$1:****@"));
    }
}
