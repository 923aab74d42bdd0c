package io.quayside.sqs.queue;

import io.quayside.core.topology.QueueDefinition;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.Optional;

/** Finds the queue that a request names. */
public final class QueueLookup {
    private QueueLookup() {}

    /** Uses the QueueUrl parameter, which may be a bare name, or else the request's path. */
    public static ResolvedResource<QueueDefinition> named(ActionCall call) {
        Optional<String> url = call.parameters().nonEmpty("QueueUrl");
        if (url.isEmpty()) {
            return find(
                    call,
                    Arn.ofQueueUrl(call.caller().path(), call.caller()::defaultAccountId)
                            .orElseThrow(() -> AwsException.missing(AwsService.SQS, "QueueUrl")));
        }
        return find(
                call,
                Arn.ofQueueUrl(url.get(), call.caller()::defaultAccountId)
                        .orElseGet(() -> new Arn(AwsService.SQS, call.caller().defaultAccountId(), url.get())));
    }

    static ResolvedResource<QueueDefinition> find(ActionCall call, Arn arn) {
        return call.resolver().queue(arn).orElseThrow(() -> AwsException.notFound(AwsService.SQS));
    }
}
