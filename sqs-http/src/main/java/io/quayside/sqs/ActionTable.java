package io.quayside.sqs;

import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.policy.IamUser;
import io.quayside.sqs.queue.CreateQueueAction;
import io.quayside.sqs.queue.GrantActions;
import io.quayside.sqs.queue.LeaseActions;
import io.quayside.sqs.queue.MoveTaskActions;
import io.quayside.sqs.queue.QueueActions;
import io.quayside.sqs.queue.ReceiveMessageAction;
import io.quayside.sqs.queue.SendMessageAction;
import io.quayside.sqs.sts.AssumeRoleActions;
import io.quayside.sqs.topic.HttpSubscriptionActions;
import io.quayside.sqs.topic.PublishAction;
import io.quayside.sqs.topic.SubscribeAction;
import io.quayside.sqs.topic.SubscriptionActions;
import io.quayside.sqs.topic.TopicActions;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Maps an action's name to its handler, for both the JSON and the Query protocol. */
final class ActionTable {
    private static final Map<String, Consumer<ActionCall>> OF_SQS = Map.ofEntries(
            action("CreateQueue", CreateQueueAction::run),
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
            action("SendMessage", SendMessageAction::run),
            action("SendMessageBatch", SendMessageAction::runBatch),
            action("ReceiveMessage", ReceiveMessageAction::run),
            action("DeleteMessage", LeaseActions::delete),
            action("DeleteMessageBatch", LeaseActions::deleteBatch),
            action("ChangeMessageVisibility", LeaseActions::changeVisibility),
            action("ChangeMessageVisibilityBatch", LeaseActions::changeVisibilityBatch),
            action("ListDeadLetterSourceQueues", QueueActions::listDeadLetterSources),
            action("StartMessageMoveTask", MoveTaskActions::start),
            action("CancelMessageMoveTask", MoveTaskActions::cancel),
            action("ListMessageMoveTasks", MoveTaskActions::list),
            action("PeekMessage", ReceiveMessageAction::peek),
            action("AddGrant", GrantActions::add),
            action("RemoveGrant", GrantActions::remove),
            action("ListGrants", GrantActions::list));

    private static final Map<String, Consumer<ActionCall>> OF_SNS = Map.ofEntries(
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
            action("Subscribe", SubscribeAction::run),
            action("ConfirmSubscription", HttpSubscriptionActions::confirm),
            action("Unsubscribe", SubscriptionActions::unsubscribe),
            action("ListSubscriptions", SubscriptionActions::listAll),
            action("ListSubscriptionsByTopic", SubscriptionActions::listByTopic),
            action("GetSubscriptionAttributes", SubscriptionActions::attributes),
            action("SetSubscriptionAttributes", SubscriptionActions::setAttribute),
            action("Publish", PublishAction::run),
            action("PublishBatch", PublishAction::runBatch));

    private static final Map<String, Consumer<ActionCall>> OF_STS = Map.of(
            "GetCallerIdentity",
            ActionTable::callerIdentity,
            "AssumeRole",
            AssumeRoleActions::withKey,
            "AssumeRoleWithWebIdentity",
            AssumeRoleActions::withWebIdentity);

    private ActionTable() {}

    /**
     * Chooses the service by the API version, or else by the action. Only AddPermission and RemovePermission are
     * ambiguous.
     */
    static AwsService serviceOf(Map<String, String> fields) {
        String action = fields.getOrDefault("Action", "");
        String version = fields.getOrDefault("Version", "");
        if (version.equals("2011-06-15") || OF_STS.containsKey(action)) {
            return AwsService.STS;
        }
        boolean isSns = version.equals("2010-03-31")
                || fields.containsKey("TopicArn")
                || (OF_SNS.containsKey(action) && !OF_SQS.containsKey(action));
        return isSns ? AwsService.SNS : AwsService.SQS;
    }

    static Consumer<ActionCall> named(AwsService service, String name) {
        Consumer<ActionCall> action = (switch (service) {
                    case SQS -> OF_SQS;
                    case SNS -> OF_SNS;
                    case STS -> OF_STS;
                })
                .get(name);
        if (action == null) {
            throw new AwsException(
                    AwsError.INVALID_ACTION,
                    "The action " + name + " is not valid for this endpoint." + unsupportedFeatureHint(service, name));
        }
        return action;
    }

    private static String unsupportedFeatureHint(AwsService service, String action) {
        if (service != AwsService.SNS) {
            return "";
        } else if (Stream.of("SMS", "Phone", "Origination").anyMatch(action::contains)) {
            return " SMS is not supported.";
        } else if (Stream.of("Platform", "Endpoint").anyMatch(action::contains)) {
            return " Mobile push is not supported.";
        }
        return action.contains("DataProtection") ? " Data protection policies are not supported." : "";
    }

    private static void callerIdentity(ActionCall call) {
        IamUser caller = call.caller().identity();
        call.answer(answer ->
                answer.put("Arn", caller.arn()).put("UserId", caller.userId()).put("Account", caller.account()));
    }

    private static Map.Entry<String, Consumer<ActionCall>> action(String name, Consumer<ActionCall> handler) {
        return Map.entry(name, handler);
    }
}
