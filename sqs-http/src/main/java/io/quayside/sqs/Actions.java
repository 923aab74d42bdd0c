package io.quayside.sqs;

import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsFault;
import io.quayside.sqs.api.Service;
import io.quayside.sqs.call.Invocation;
import io.quayside.sqs.policy.Identity;
import io.quayside.sqs.queue.CreateQueue;
import io.quayside.sqs.queue.Grants;
import io.quayside.sqs.queue.LeaseActions;
import io.quayside.sqs.queue.MoveTasks;
import io.quayside.sqs.queue.QueueActions;
import io.quayside.sqs.queue.ReceiveMessage;
import io.quayside.sqs.queue.SendMessage;
import io.quayside.sqs.topic.Endpoints;
import io.quayside.sqs.topic.Publish;
import io.quayside.sqs.topic.Subscribe;
import io.quayside.sqs.topic.SubscriptionActions;
import io.quayside.sqs.topic.TopicActions;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds an action's one handler by its name, whichever protocol asked. */
final class Actions {
    private static final Map<String, Consumer<Invocation>> OF_SQS = Map.ofEntries(
            action("CreateQueue", CreateQueue::run),
            action("ListQueues", QueueActions::list),
            action("GetQueueUrl", QueueActions::url),
            action("GetQueueAttributes", QueueActions::attributes),
            action("SetQueueAttributes", QueueActions::setAttributes),
            action("PurgeQueue", QueueActions::purge),
            action("DeleteQueue", QueueActions::delete),
            action("TagQueue", QueueActions::tag),
            action("UntagQueue", QueueActions::untag),
            action("ListQueueTags", QueueActions::listTags),
            action("AddPermission", QueueActions::addPermission),
            action("RemovePermission", QueueActions::removePermission),
            action("SendMessage", SendMessage::run),
            action("SendMessageBatch", SendMessage::runBatch),
            action("ReceiveMessage", ReceiveMessage::run),
            action("DeleteMessage", LeaseActions::delete),
            action("DeleteMessageBatch", LeaseActions::deleteBatch),
            action("ChangeMessageVisibility", LeaseActions::changeVisibility),
            action("ChangeMessageVisibilityBatch", LeaseActions::changeVisibilityBatch),
            action("ListDeadLetterSourceQueues", QueueActions::listDeadLetterSources),
            action("StartMessageMoveTask", MoveTasks::start),
            action("CancelMessageMoveTask", MoveTasks::cancel),
            action("ListMessageMoveTasks", MoveTasks::list),
            action("PeekMessage", ReceiveMessage::peek),
            action("AddGrant", Grants::add),
            action("RemoveGrant", Grants::remove),
            action("ListGrants", Grants::list));

    private static final Map<String, Consumer<Invocation>> OF_SNS = Map.ofEntries(
            action("CreateTopic", TopicActions::create),
            action("ListTopics", TopicActions::list),
            action("GetTopicAttributes", TopicActions::attributes),
            action("SetTopicAttributes", TopicActions::setAttribute),
            action("GetDataProtectionPolicy", TopicActions::dataProtectionPolicy),
            action("DeleteTopic", TopicActions::delete),
            action("TagResource", TopicActions::tag),
            action("UntagResource", TopicActions::untag),
            action("ListTagsForResource", TopicActions::listTags),
            action("AddPermission", TopicActions::addPermission),
            action("RemovePermission", TopicActions::removePermission),
            action("Subscribe", Subscribe::run),
            action("ConfirmSubscription", Endpoints::confirm),
            action("Unsubscribe", SubscriptionActions::unsubscribe),
            action("ListSubscriptions", SubscriptionActions::listAll),
            action("ListSubscriptionsByTopic", SubscriptionActions::listByTopic),
            action("GetSubscriptionAttributes", SubscriptionActions::attributes),
            action("SetSubscriptionAttributes", SubscriptionActions::setAttribute),
            action("Publish", Publish::run),
            action("PublishBatch", Publish::runBatch));

    private static final Map<String, Consumer<Invocation>> OF_STS =
            Map.of("GetCallerIdentity", Actions::callerIdentity);

    private Actions() {}

    /** By the version of its API, else by its action. Only AddPermission and RemovePermission are in two. */
    static Service serviceOf(Map<String, String> fields) {
        String action = fields.getOrDefault("Action", "");
        String version = fields.getOrDefault("Version", "");
        if (version.equals("2011-06-15") || OF_STS.containsKey(action)) {
            return Service.STS;
        }
        boolean isSns = version.equals("2010-03-31")
                || fields.containsKey("TopicArn")
                || (OF_SNS.containsKey(action) && !OF_SQS.containsKey(action));
        return isSns ? Service.SNS : Service.SQS;
    }

    static Consumer<Invocation> named(Service service, String name) {
        Consumer<Invocation> action = (switch (service) {
                    case SQS -> OF_SQS;
                    case SNS -> OF_SNS;
                    case STS -> OF_STS;
                })
                .get(name);
        if (action == null) {
            throw new AwsFault(
                    AwsError.INVALID_ACTION,
                    "The action " + name + " is not valid for this endpoint." + lacking(service, name));
        }
        return action;
    }

    private static String lacking(Service service, String action) {
        if (service != Service.SNS) {
            return "";
        } else if (Stream.of("SMS", "Phone", "Origination").anyMatch(action::contains)) {
            return " SMS is not supported.";
        } else if (Stream.of("Platform", "Endpoint").anyMatch(action::contains)) {
            return " Mobile push is not supported.";
        }
        return action.contains("DataProtection") ? " Data protection policies are not supported." : "";
    }

    private static void callerIdentity(Invocation call) {
        Identity caller = call.caller().identity();
        call.answer(answer ->
                answer.put("Arn", caller.arn()).put("UserId", caller.user()).put("Account", caller.account()));
    }

    private static Map.Entry<String, Consumer<Invocation>> action(String name, Consumer<Invocation> handler) {
        return Map.entry(name, handler);
    }
}
