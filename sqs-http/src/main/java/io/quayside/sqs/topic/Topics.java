package io.quayside.sqs.topic;

import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.api.Service;
import io.quayside.sqs.call.Invocation;
import io.quayside.sqs.call.Target;
import java.util.Optional;

/** Finds the topic that a request names. */
public final class Topics {
    private static final int ARN_ELEMENTS = 6;

    private Topics() {}

    public static Target<ExchangeDefinition> named(Invocation call) {
        return named(call, "TopicArn");
    }

    static Target<ExchangeDefinition> named(Invocation call, String parameter) {
        return find(call, parameter).orElseThrow(() -> AwsFault.notFound(Service.SNS));
    }

    static Optional<Target<ExchangeDefinition>> find(Invocation call, String parameter) {
        String text = requireElements(
                parameter,
                call.parameters().text(parameter).orElseThrow(() -> AwsFault.missing(Service.SNS, parameter)));
        return call.gate().topic(Arn.parse(Service.SNS, text).orElseThrow(() -> AwsFault.invalidParameter(parameter)));
    }

    static String requireElements(String parameter, String arn) {
        int elements = arn.split(":", ARN_ELEMENTS).length;
        if (elements < ARN_ELEMENTS) {
            throw AwsFault.invalidParameter(
                    parameter + " Reason: An ARN must have at least 6 elements, not " + elements);
        }
        return arn;
    }
}
