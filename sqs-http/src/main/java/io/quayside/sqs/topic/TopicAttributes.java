package io.quayside.sqs.topic;

import io.quayside.core.topology.ResourceMetadata;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sns.ArchivePolicy;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.mapping.sns.delivery.TopicDeliveryPolicy;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.sqs.action.AttributeParsing;
import io.quayside.sqs.action.PermissionActions;
import io.quayside.sqs.action.RequestContext;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A topic's attributes, which are kept in its exchange's metadata. */
record TopicAttributes(ResourceMetadata metadata) {
    static final String FIFO = "FifoTopic";

    private static final String POLICY = "Policy";
    private static final String DISPLAY_NAME = "DisplayName";
    private static final String BY_CONTENT = "ContentBasedDeduplication";
    private static final String SCOPE = "FifoThroughputScope";
    private static final String MAX_SIZE = "MaximumMessageSize";
    private static final String KEY_ID = "KmsMasterKeyId";
    private static final int DEFAULT_MAX_BYTES = 256 * 1024;
    private static final int MAX_DISPLAY_NAME_LENGTH = 100;

    /** Sample rates are accepted but have no effect: they apply to a feedback role, and no role is accepted. */
    private static final Pattern SAMPLE_RATE =
            Pattern.compile("(HTTP|Firehose|Lambda|Application|SQS)SuccessFeedbackSampleRate");

    private static final Pattern UNSUPPORTED =
            Pattern.compile("(HTTP|Firehose|Lambda|Application|SQS)(Success|Failure)FeedbackRoleArn");

    boolean isFifo() {
        return metadata.attribute(FIFO).equals("true");
    }

    boolean deduplicatesByContent() {
        return metadata.attribute(BY_CONTENT).equals("true");
    }

    boolean deduplicatesByGroup() {
        return metadata.attribute(SCOPE).equals("MessageGroup");
    }

    int maxBytes() {
        return metadata.attribute(MAX_SIZE).isEmpty()
                ? DEFAULT_MAX_BYTES
                : Integer.parseInt(metadata.attribute(MAX_SIZE));
    }

    /** Returns the attributes with their defaults, and without the policy. */
    Map<String, String> shown(RequestContext caller) {
        StoredDeliveryPolicies policies = new StoredDeliveryPolicies(metadata);
        Map<String, String> shown = new TreeMap<>(
                ArchivePolicy.asStated(policies.withoutSubscriptions()).attributes());
        shown.put(StoredDeliveryPolicies.EFFECTIVE_ATTRIBUTE, policies.effectiveForTopic());
        shown.putIfAbsent(DISPLAY_NAME, "");

        if (isFifo()) {
            shown.putIfAbsent(BY_CONTENT, "false");
        }
        if (!caller.isStorageEncrypted()) {
            shown.remove(KEY_ID);
        }
        return shown;
    }

    /** @param wrong turns a reason into the exception to throw, which SNS words differently for each action */
    TopicAttributes with(String name, String value, RequestContext caller, Function<String, AwsException> wrong) {
        if (name.equals(POLICY)) {
            return new TopicAttributes(PermissionActions.withPolicy(AwsService.SNS, metadata, value));
        } else if (name.equals(ArchivePolicy.ATTRIBUTE)) {
            return withArchivePolicy(value, wrong);
        }
        if ((name.equals(BY_CONTENT) || name.equals(SCOPE)) && !isFifo() && !value.equalsIgnoreCase("false")) {
            throw wrong.apply(name + " can only be set for FIFO topics");
        }
        return new TopicAttributes(
                metadata.withAttribute(name, checked(name, value, caller, why -> wrong.apply(name + ": " + why))));
    }

    private TopicAttributes withArchivePolicy(String policy, Function<String, AwsException> wrong) {
        try {
            // CreateTopic compares attributes, and must not find a difference in the spacing of a policy.
            return AttributeParsing.same(metadata.attribute(ArchivePolicy.ATTRIBUTE), policy)
                            && ArchivePolicy.isSetIn(metadata)
                    ? this
                    : new TopicAttributes(ArchivePolicy.set(metadata, policy));
        } catch (MalformedException e) {
            throw wrong.apply(ArchivePolicy.ATTRIBUTE + ": " + e.text());
        }
    }

    /** Validates a value, and returns the form to store. An empty string removes the attribute. */
    private String checked(String name, String value, RequestContext caller, Function<String, AwsException> wrong) {
        Function<String, AwsException> mustBe =
                what -> wrong.apply("Invalid value [" + value + "]. Must be " + what + ".");
        return switch (name) {
            case DISPLAY_NAME ->
                Optional.of(value)
                        .filter(text -> text.length() <= MAX_DISPLAY_NAME_LENGTH && SqsRules.allowsText(text))
                        .orElseThrow(() -> mustBe.apply("text of at most " + MAX_DISPLAY_NAME_LENGTH + " characters"));

            case BY_CONTENT ->
                AttributeParsing.flag(value).orElseThrow(() -> mustBe.apply("true or false")) ? "true" : "";
            case SCOPE ->
                Optional.of(value)
                        .filter(Set.of("Topic", "MessageGroup")::contains)
                        .orElseThrow(() -> mustBe.apply("Topic or MessageGroup"));
            case MAX_SIZE ->
                AttributeParsing.number(value, 1024, 1 << 20)
                        .orElseThrow(() -> mustBe.apply("between 1024 and 1048576"))
                        .toString();
            case "SignatureVersion" ->
                Optional.of(value).filter(Set.of("", "1", "2")::contains).orElseThrow(() -> mustBe.apply("1 or 2"));
            case "TracingConfig" ->
                Optional.of(value)
                        .filter(Set.of("", "PassThrough")::contains)
                        .orElseThrow(() -> wrong.apply("only PassThrough is supported"));
            case StoredDeliveryPolicies.ATTRIBUTE -> {
                try {
                    yield TopicDeliveryPolicy.normalize(value);
                } catch (MalformedException e) {
                    throw wrong.apply(e.text());
                }
            }
            case KEY_ID -> {
                if (!value.isEmpty() && !caller.isStorageEncrypted()) {
                    throw wrong.apply(AttributeParsing.NOT_ENCRYPTED);
                }
                yield Optional.of(value)
                        .filter(id -> id.length() <= AttributeParsing.MAX_KEY_ID_LENGTH)
                        .orElseThrow(() -> mustBe.apply("a key's id"));
            }
            default -> {
                if (SAMPLE_RATE.matcher(name).matches()) {
                    yield value.isEmpty()
                            ? value
                            : AttributeParsing.number(value, 0, 100)
                                    .orElseThrow(() -> mustBe.apply("between 0 and 100"))
                                    .toString();
                }
                if (!UNSUPPORTED.matcher(name).matches()) {
                    throw AwsException.invalidParameter("AttributeName");
                }
                yield Optional.of(value)
                        .filter(Set.of("", "{}")::contains)
                        .map(none -> "")
                        .orElseThrow(() -> wrong.apply("it is not supported"));
            }
        };
    }
}
