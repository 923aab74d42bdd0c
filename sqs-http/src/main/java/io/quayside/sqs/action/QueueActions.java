package io.quayside.sqs.action;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.Catalog;
import io.quayside.core.message.Value;
import io.quayside.core.request.QueueStatus;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.QueueAttribute;
import io.quayside.sqs.api.QueueNames;
import io.quayside.sqs.api.QueueNames.Located;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/** The actions on queues themselves. */
final class QueueActions {
    private static final Pattern NEW_NAME = Pattern.compile("[\\w-]{1,80}");
    private static final int MAX_LISTED = 1000;

    /** AWS has these. They can be asked for, and no queue has them; setting one is refused. */
    private static final Set<String> UNSUPPORTED_ATTRIBUTES = Set.of(
            "ContentBasedDeduplication",
            "DeduplicationScope",
            "FifoQueue",
            "FifoThroughputLimit",
            "KmsDataKeyReusePeriodSeconds",
            "KmsMasterKeyId",
            "Policy",
            "RedriveAllowPolicy",
            "RedrivePolicy",
            "SqsManagedSseEnabled");

    /** Those of them that may be set to false, which is how every queue is. */
    private static final Set<String> SWITCHES =
            Set.of("ContentBasedDeduplication", "FifoQueue", "SqsManagedSseEnabled");

    private QueueActions() {}

    static void create(Invocation call) {
        Located queue = new Located(call.caller().home(), call.parameters().required("QueueName"));
        if (!call.parameters().structure("tags").names().isEmpty()) {
            throw SqsFault.notSupported("The parameter tags");
        }
        QueueDefinition definition = QueueDefinition.durable(
                queue.name(), Door.SQS, settings(call.parameters().structure("Attributes")));
        Runnable declare = () -> call.ask(
                queue.account(),
                new Request.DeclareQueue(definition),
                (status, answer) -> answer.put("QueueUrl", call.caller().url(queue)));
        if (NEW_NAME.matcher(queue.name()).matches()) {
            declare.run();
            return;
        }
        // Only a new name is held to AWS's rules: a queue that was declared over AMQP may have any.
        SqsFault badName = new SqsFault(
                SqsError.INVALID_PARAMETER,
                "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length");
        new Invocation(
                        call.caller(),
                        call.parameters(),
                        exists -> declare.run(),
                        absent -> call.onFault().accept(badName))
                .ask(queue.account(), new Request.InspectQueue(queue.name()), (status, answer) -> {});
    }

    private static Map<String, Value> settings(Parameters attributes) {
        Map<String, Value> settings = new LinkedHashMap<>();
        for (String name : attributes.names()) {
            String value = attributes.text(name).orElse("");
            if (!UNSUPPORTED_ATTRIBUTES.contains(name)) {
                QueueAttribute attribute = QueueAttribute.named(name).orElseThrow(() -> unknown(name));
                settings.put(attribute.setting.key(), attribute.parse(value));
            } else if (!value.isEmpty() && !(value.equals("false") && SWITCHES.contains(name))) {
                throw SqsFault.notSupported("The attribute " + name);
            }
        }
        return settings;
    }

    static void list(Invocation call) {
        Parameters parameters = call.parameters();
        Catalog.Account account = call.caller().home();
        OptionalLong pageSize = parameters.number("MaxResults", 1, MAX_LISTED);
        int limit = (int) pageSize.orElse(MAX_LISTED);
        String after =
                parameters.text("NextToken").map(QueueActions::nameInToken).orElse("");
        call.ask(
                account,
                new Request.ListQueues(parameters.text("QueueNamePrefix").orElse(""), after, limit + 1),
                (names, answer) -> {
                    names.stream()
                            .limit(limit)
                            .forEach(name -> answer.withArrayProperty("QueueUrls")
                                    .add(call.caller().url(new Located(account, name))));
                    if (pageSize.isPresent() && names.size() > limit) {
                        answer.put(
                                "NextToken",
                                Base64.getUrlEncoder()
                                        .encodeToString(names.get(limit - 1).getBytes(UTF_8)));
                    }
                });
    }

    private static String nameInToken(String token) {
        try {
            return new String(Base64.getUrlDecoder().decode(token), UTF_8);
        } catch (IllegalArgumentException e) {
            throw SqsFault.invalid("NextToken", token, "It was not given by ListQueues.");
        }
    }

    static void url(Invocation call) {
        QueueNames names = call.caller().names();
        Catalog.Account account = call.parameters()
                .text("QueueOwnerAWSAccountId")
                .map(names::account)
                .orElse(call.caller().home());
        Located queue = new Located(account, call.parameters().required("QueueName"));
        call.ask(
                account,
                new Request.InspectQueue(queue.name()),
                (status, answer) -> answer.put("QueueUrl", call.caller().url(queue)));
    }

    static void attributes(Invocation call) {
        Located queue = call.queue();
        List<String> wanted = call.parameters().texts("AttributeNames");
        call.ask(queue.account(), new Request.InspectQueue(queue.name()), (status, answer) -> {
            Map<String, String> all = describe(status, call.caller().names().arn(queue));
            for (String name : wanted.contains("All") ? all.keySet() : wanted) {
                if (all.containsKey(name)) {
                    answer.withObjectProperty("Attributes").put(name, all.get(name));
                } else if (!UNSUPPORTED_ATTRIBUTES.contains(name)
                        && QueueAttribute.named(name).isEmpty()) {
                    throw unknown(name);
                }
            }
        });
    }

    private static Map<String, String> describe(QueueStatus status, String arn) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("QueueArn", arn);
        attributes.put("ApproximateNumberOfMessages", Long.toString(status.ready()));
        attributes.put("ApproximateNumberOfMessagesNotVisible", Long.toString(status.leased()));
        attributes.put("ApproximateNumberOfMessagesDelayed", Long.toString(status.delayed()));
        attributes.put("CreatedTimestamp", Long.toString(status.createdAt() / 1000));
        attributes.put("LastModifiedTimestamp", Long.toString(status.modifiedAt() / 1000));
        attributes.put("SqsManagedSseEnabled", "false");
        for (QueueAttribute attribute : QueueAttribute.values()) {
            attribute.show(status.definition()).ifPresent(value -> attributes.put(attribute.awsName, value));
        }
        return attributes;
    }

    static void delete(Invocation call) {
        Located queue = call.queue();
        call.ask(queue.account(), new Request.DeleteQueue(queue.name(), false, false), (deleted, answer) -> {
            if (deleted.isEmpty()) {
                throw SqsFault.noSuchQueue();
            }
        });
    }

    private static SqsFault unknown(String attribute) {
        return new SqsFault(SqsError.INVALID_ATTRIBUTE_NAME, "Unknown Attribute " + attribute + ".");
    }
}
