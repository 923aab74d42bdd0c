package io.quayside.sqs.action;

import io.quayside.core.request.Receipt;
import io.quayside.core.request.Request;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueAttribute;
import io.quayside.sqs.api.QueueNames;

/** The actions that take a receipt handle. */
final class LeaseActions {
    private LeaseActions() {}

    static void delete(Invocation call, QueueNames.Located queue) {
        call.ask(queue.account(), new Request.Delete(queue.name(), receipt(call)), (done, answer) -> {});
    }

    static void changeVisibility(Invocation call, QueueNames.Located queue) {
        long millis = call.parameters().millis("VisibilityTimeout", QueueAttribute.VISIBILITY);
        if (millis == Request.QUEUE_DEFAULT) {
            throw Parameters.missing("VisibilityTimeout");
        }
        call.ask(queue.account(), new Request.Extend(queue.name(), receipt(call), millis), (done, answer) -> {});
    }

    private static Receipt receipt(Invocation call) {
        return ReceiptHandles.decode(call.parameters().required("ReceiptHandle"));
    }
}
