package io.quayside.sqs.action;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsFault;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One action being asked for. It ends in exactly one of its two callbacks, or in a thrown {@link SqsFault}. */
public record Invocation(
        Caller caller, Parameters parameters, Consumer<ObjectNode> onAnswer, Consumer<SqsFault> onFault) {
    QueueNames.Located queue() {
        return caller.names().locate(parameters.required("QueueUrl"));
    }

    /** Asks the core, and has {@code describe} fill in the answer. */
    <R> void ask(Catalog.Account account, Request<R> request, BiConsumer<R, ObjectNode> describe) {
        Consumer<R> answered = result -> {
            ObjectNode answer = JsonNodeFactory.instance.objectNode();
            try {
                describe.accept(result, answer);
            } catch (SqsFault fault) {
                onFault.accept(fault);
                return;
            }
            onAnswer.accept(answer);
        };
        caller.sessions()
                .apply(caller.vhost(account))
                .ask(request, Reply.of(answered, refusal -> onFault.accept(SqsFault.of(refusal))));
    }
}
