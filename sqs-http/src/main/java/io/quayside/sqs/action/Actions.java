package io.quayside.sqs.action;

import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.SqsFault;
import java.util.Map;

/** Finds an action by its name. */
public final class Actions {
    private static final Map<String, Action> BY_NAME = Map.ofEntries(
            Map.entry("CreateQueue", QueueActions::create),
            Map.entry("ListQueues", QueueActions::list),
            Map.entry("GetQueueUrl", QueueActions::url),
            Map.entry("GetQueueAttributes", QueueActions::attributes),
            Map.entry("DeleteQueue", QueueActions::delete),
            Map.entry("ReceiveMessage", ReceiveMessage::run),
            Map.entry("SendMessage", single(SendMessage::run)),
            Map.entry("SendMessageBatch", SendMessage::runBatch),
            Map.entry("DeleteMessage", single(LeaseActions::delete)),
            Map.entry("DeleteMessageBatch", batch(LeaseActions::delete)),
            Map.entry("ChangeMessageVisibility", single(LeaseActions::changeVisibility)),
            Map.entry("ChangeMessageVisibilityBatch", batch(LeaseActions::changeVisibility)));

    @FunctionalInterface
    public interface Action {
        void run(Invocation call);
    }

    /** An action on one message, which a batch can repeat. */
    @FunctionalInterface
    interface MessageAction {
        void run(Invocation call, QueueNames.Located queue);
    }

    private Actions() {}

    public static Action named(String name) {
        Action action = BY_NAME.get(name);
        if (action == null) {
            throw SqsFault.notSupported("The action " + name);
        }
        return action;
    }

    private static Action single(MessageAction action) {
        return call -> action.run(call, call.queue());
    }

    private static Action batch(MessageAction action) {
        return call -> new BatchRun(call).start(action);
    }
}
