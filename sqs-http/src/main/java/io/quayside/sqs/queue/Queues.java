package io.quayside.sqs.queue;

import io.quayside.core.topology.QueueDefinition;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.api.Service;
import io.quayside.sqs.call.Invocation;
import io.quayside.sqs.call.Target;
import java.util.Optional;

/** Finds the queue that a request names. */
public final class Queues {
    private Queues() {}

    /** By its QueueUrl, which may be a bare name, or else by the request's path. */
    public static Target<QueueDefinition> named(Invocation call) {
        Optional<String> url = call.parameters().nonEmpty("QueueUrl");
        if (url.isEmpty()) {
            return find(
                    call,
                    Arn.ofQueueUrl(call.caller().path()).orElseThrow(() -> AwsFault.missing(Service.SQS, "QueueUrl")));
        }
        return find(
                call,
                Arn.ofQueueUrl(url.get())
                        .orElseGet(() -> new Arn(Service.SQS, call.caller().homeId(), url.get())));
    }

    static Target<QueueDefinition> find(Invocation call, Arn arn) {
        return call.gate().queue(arn).orElseThrow(() -> AwsFault.notFound(Service.SQS));
    }
}
