package io.quayside.admin.definitions;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.spec.RemoteServer;
import io.quayside.core.access.Catalog;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.json.JsonFields;
import io.quayside.mapping.sns.ArchivePolicy;
import io.quayside.mapping.sns.FilterPolicyValidator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads and writes the fields of a definitions file that hold the settings made through SQS and SNS. */
public final class AwsJson {
    public static final String ACCOUNT_ID = "aws_account";
    static final String MADE_BY = "made_by";
    static final String SNS = "sns";

    private AwsJson() {}

    /** A number is refused, because it would have lost the id's leading zeros. */
    public static Optional<String> readAccountId(JsonFields vhost) {
        try {
            return vhost.optionalText(ACCOUNT_ID).map(Catalog.Account::checkedId);
        } catch (IllegalArgumentException e) {
            throw vhost.invalid("'" + ACCOUNT_ID + "': " + e.getMessage());
        }
    }

    /** @param madeBy empty if the resource was declared over AMQP 0-9-1 */
    static ObjectNode write(ObjectNode json, String madeBy, @Nullable ResourceMetadata metadata) {
        if (!madeBy.isEmpty()) {
            json.put(MADE_BY, madeBy);
        }
        if (metadata != null && !metadata.equals(ResourceMetadata.EMPTY)) {
            ObjectNode aws = json.putObject("aws").put("policy", metadata.accessPolicy());
            ArchivePolicy.asStated(metadata).attributes().forEach(aws.putObject("attributes")::put);
            metadata.tags().forEach(aws.putObject("tags")::put);
        }
        return json;
    }

    static ResourceMetadata readMetadata(JsonFields owner) {
        JsonFields aws = owner.object("aws");
        try {
            return ArchivePolicy.asStored(new ResourceMetadata(
                    aws.optionalText("policy").orElse(""), texts(aws, "attributes"), texts(aws, "tags")));
        } catch (MalformedException e) {
            throw owner.invalid(ArchivePolicy.ATTRIBUTE + ": " + e.text());
        }
    }

    /** Empty for a queue that RabbitMQ could have exported too. */
    static String madeBy(QueuePreset preset) {
        return switch (preset) {
            case DECLARED, HIDDEN -> "";
            case MANAGED -> "sqs";
            case ON_DEMAND -> "jms";
        };
    }

    static QueuePreset readPreset(JsonFields queue) {
        return switch (queue.optionalText(MADE_BY).orElse("amqp")) {
            case "amqp" -> QueuePreset.DECLARED;
            case "sqs" -> QueuePreset.MANAGED;
            case "jms" -> QueuePreset.ON_DEMAND;
            default -> throw queue.invalid("'" + MADE_BY + "' must be amqp, sqs or jms");
        };
    }

    static ObjectNode write(TopicSubscription subscription) {
        TopicSubscription.Origin origin = subscription.origin();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("topic", subscription.exchange())
                .put("queue", subscription.queue())
                .put("raw", subscription.raw())
                .put("filter_policy", subscription.filterPolicy())
                .put("filters_body", subscription.filtersBody())
                .put("redrive_queue", subscription.redriveQueue())
                .put("principal_arn", origin.subscriberId())
                .put("topic_arn", origin.topicId())
                .put("queue_arn", origin.queueId())
                .put("redrive_queue_arn", origin.redriveQueueId())
                .put("server_url", origin.serverUrl());
        return subscription.endpoint() == null
                ? json
                : json.put("endpoint", subscription.endpoint().url()).put("confirmed", !subscription.isPending());
    }

    static TopicSubscription subscription(JsonFields json) {
        boolean onBody = json.flag("filters_body", false);
        try {
            return new TopicSubscription(
                    json.name("topic"),
                    json.name("queue"),
                    new TopicSubscription.Origin(
                            json.optionalText("principal_arn").orElse(""),
                            json.text("topic_arn"),
                            json.optionalText("server_url").orElse(""),
                            json.optionalText("queue_arn").orElse(""),
                            json.optionalText("redrive_queue_arn").orElse("")),
                    json.flag("raw", false),
                    FilterPolicyValidator.validate(
                            json.optionalText("filter_policy").orElse(""), onBody),
                    onBody,
                    json.key("redrive_queue"),
                    json.has("endpoint")
                            ? new TopicSubscription.Endpoint(
                                    RemoteServer.parse(json.text("endpoint"), "http", "")
                                            .url()
                                            .toString(),
                                    json.flag("confirmed", false))
                            : null);
        } catch (MalformedException e) {
            throw json.invalid(e.text());
        } catch (IllegalArgumentException e) {
            throw json.invalid("'endpoint' " + e.getMessage());
        }
    }

    private static Map<String, String> texts(JsonFields parent, String name) {
        Map<String, String> texts = new TreeMap<>();
        parent.table(name).forEach((key, value) -> texts.put(key, value.show()));
        return texts;
    }
}
