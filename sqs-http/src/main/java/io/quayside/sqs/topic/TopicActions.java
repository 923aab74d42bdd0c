package io.quayside.sqs.topic;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.Request;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.mapping.sns.ArchivePolicy;
import io.quayside.mapping.sns.SnsEnvelopeWriter;
import io.quayside.mapping.sns.delivery.StoredDeliveryPolicies;
import io.quayside.sqs.action.ActionCall;
import io.quayside.sqs.action.AttributeParsing;
import io.quayside.sqs.action.AwsAccount;
import io.quayside.sqs.action.PermissionActions;
import io.quayside.sqs.action.RequestContext;
import io.quayside.sqs.action.ResolvedResource;
import io.quayside.sqs.action.ResourceTags;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import io.quayside.sqs.api.PageTokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The actions that create, list, configure and delete topics. */
public final class TopicActions {
    static final int PAGE_SIZE = 100;

    private static final Pattern STANDARD_NAME = Pattern.compile("[\\w-]{1,255}");
    private static final Pattern FIFO_NAME = Pattern.compile("[\\w-]{1,250}\\.fifo");

    private TopicActions() {}

    public static void create(ActionCall call) {
        RequestContext caller = call.caller();
        AwsAccount account = caller.defaultAccount();
        String name = call.parameters().text("Name").orElse("");
        if (call.parameters().nonEmpty("DataProtectionPolicy").isPresent()) {
            throw AwsException.invalidParameter("DataProtectionPolicy Reason: it is not supported");
        }
        Map<String, String> stated = call.parameters().textsByName("Attributes");
        Optional<Boolean> statedFifo = Optional.ofNullable(stated.remove(TopicAttributes.FIFO))
                .map(text -> AttributeParsing.flag(text)
                        .orElseThrow(() ->
                                AwsException.invalidParameter("Attributes Reason: FifoTopic: Must be true or false.")));
        boolean isFifo = statedFifo.orElse(false);

        // AWS's naming rules apply only to a new topic. An exchange that was declared over AMQP may have any name.
        Optional<ResolvedResource<ExchangeDefinition>> existing =
                call.resolver().topic(new Arn(AwsService.SNS, account.id(), name));
        if (existing.isEmpty() && name.length() == Resource.MAX_NAME_BYTES + 1) {
            throw AwsException.invalidParameter("Topic Name Reason: an exchange's name has at most 255 characters");
        }
        if ((existing.isEmpty() || isFifo)
                && !(isFifo ? FIFO_NAME : STANDARD_NAME).matcher(name).matches()) {
            throw AwsException.invalidParameter("Topic Name");
        }
        ResourceMetadata before = existing.map(ResolvedResource::profile).orElse(ResourceMetadata.EMPTY);
        TopicAttributes after = new TopicAttributes(ResourceTags.added(
                AwsService.SNS,
                statedFifo.isPresent() ? before.withAttribute(TopicAttributes.FIFO, isFifo ? "true" : "") : before,
                tags(call)));
        for (Map.Entry<String, String> attribute : stated.entrySet()) {
            after = after.with(
                    attribute.getKey(),
                    attribute.getValue(),
                    caller,
                    why -> AwsException.invalidParameter("Attributes Reason: " + why));
        }
        // An exchange that was declared over AMQP could not state metadata, so the first request takes effect.
        boolean hasMetadata =
                !new StoredDeliveryPolicies(before).withoutSubscriptions().equals(ResourceMetadata.EMPTY);
        if (existing.filter(topic -> topic.definition().type() == ExchangeType.UNDECIDED || hasMetadata)
                .isPresent()) {
            requireSame(before, after.metadata());
        }
        String ownName = existing.map(ResolvedResource::name).orElse(name);
        call.askThen(
                account,
                existing.map(ResolvedResource::granted).orElse(Set.of()),
                new Request.CreateTopic(ownName, new MetadataChange(before, after.metadata())),
                call.orRetry(
                        TopicActions::create,
                        answer ->
                                answer.put("TopicArn", account.topicArn(ownName).in(caller.region()))),
                call::toAwsException);
    }

    private static void requireSame(ResourceMetadata before, ResourceMetadata after) {
        if (!before.attributes().equals(after.attributes())
                || !AttributeParsing.same(before.accessPolicy(), after.accessPolicy())) {
            throw AwsException.invalidParameter("Attributes Reason: Topic already exists with different attributes");
        }
        if (!before.tags().equals(after.tags())) {
            throw AwsException.invalidParameter("Tags Reason: Topic already exists with different tags");
        }
    }

    public static void delete(ActionCall call) {
        TopicLookup.find(call, "TopicArn")
                .ifPresentOrElse(
                        topic -> delete(call, topic),
                        () -> call.answerWhenDurable(call.caller().defaultAccount(), Set.of(), nothing -> {}));
    }

    private static void delete(ActionCall call, ResolvedResource<ExchangeDefinition> topic) {
        if (ArchivePolicy.isSetIn(topic.profile())) {
            throw new AwsException(
                    AwsError.INVALID_STATE, "Invalid state: Cannot delete a topic with an ArchivePolicy");
        }
        call.ask(topic, new Request.DeleteExchange(topic.name(), false), (done, answer) -> {});
    }

    public static void list(ActionCall call) {
        AwsAccount account = call.caller().defaultAccount();
        List<String> names =
                account.vhost().exchanges().list("", PageTokens.last(AwsService.SNS, call.parameters()), PAGE_SIZE + 1);
        call.answerWhenDurable(account, Set.of(), answer -> {
            ArrayNode topics = answer.putArray("Topics");
            names.stream()
                    .limit(PAGE_SIZE)
                    .forEach(name -> topics.addObject()
                            .put(
                                    "TopicArn",
                                    new Arn(AwsService.SNS, account.id(), name)
                                            .in(call.caller().region())));
            if (names.size() > PAGE_SIZE) {
                answer.put("NextToken", PageTokens.of(names.get(PAGE_SIZE - 1)));
            }
        });
    }

    public static void attributes(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(call);
        call.askThen(
                topic, new Request.FindArchiveStart(topic.name()), archiveStart -> describe(call, topic, archiveStart));
    }

    private static void describe(
            ActionCall call, ResolvedResource<ExchangeDefinition> topic, Optional<Long> archiveStart) {
        call.ask(topic, new Request.CountRoutes(topic.name()), (subscriptions, answer) -> {
            ObjectNode attributes = answer.putObject("Attributes")
                    .put("TopicArn", call.inTopicsRegion(topic.arn()))
                    .put("Owner", topic.account().id())
                    .put("SubscriptionsConfirmed", subscriptions.confirmed())
                    .put("SubscriptionsPending", subscriptions.pending())
                    .put("SubscriptionsDeleted", 0);
            new TopicAttributes(topic.profile()).shown(call.caller()).forEach(attributes::put);
            archiveStart.ifPresent(time -> attributes.put("BeginningArchiveTime", SnsEnvelopeWriter.timestamp(time)));
            attributes.put("Policy", PermissionActions.draft(call, topic).text());
        });
    }

    public static void setAttribute(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = TopicLookup.named(call);
        TopicAttributes changed = new TopicAttributes(topic.profile())
                .with(
                        call.parameters().required("AttributeName"),
                        call.parameters().text("AttributeValue").orElse(""),
                        call.caller(),
                        AwsException::invalidParameter);
        call.updateMetadata(topic, changed.metadata(), TopicActions::setAttribute);
    }

    /** Always empty, because data protection policies are not supported. */
    public static void dataProtectionPolicy(ActionCall call) {
        call.answerWhenDurable(TopicLookup.named(call, "ResourceArn"), nothing -> {});
    }

    public static void tag(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = tagged(call);
        call.updateMetadata(topic, ResourceTags.added(AwsService.SNS, topic.profile(), tags(call)), TopicActions::tag);
    }

    public static void untag(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = tagged(call);
        call.updateMetadata(topic, ResourceTags.removed(call, topic.profile()), TopicActions::untag);
    }

    public static void listTags(ActionCall call) {
        ResolvedResource<ExchangeDefinition> topic = tagged(call);
        call.answerWhenDurable(topic, answer -> {
            ArrayNode tags = answer.putArray("Tags");
            topic.profile()
                    .tags()
                    .forEach((key, value) -> tags.addObject().put("Key", key).put("Value", value));
        });
    }

    public static void addPermission(ActionCall call) {
        PermissionActions.add(call, TopicLookup.named(call), TopicActions::addPermission);
    }

    public static void removePermission(ActionCall call) {
        PermissionActions.remove(call, TopicLookup.named(call), TopicActions::removePermission);
    }

    private static ResolvedResource<ExchangeDefinition> tagged(ActionCall call) {
        return TopicLookup.find(call, "ResourceArn")
                .orElseThrow(() -> new AwsException(AwsError.NO_SUCH_TAGGED, "Resource does not exist"));
    }

    private static Map<String, String> tags(ActionCall call) {
        Map<String, String> tags = new HashMap<>();
        for (ActionParameters tag : call.parameters().structures("Tags")) {
            if (tags.put(tag.required("Key"), tag.text("Value").orElse("")) != null) {
                throw AwsException.invalidParameter("Duplicated keys are not allowed.");
            }
        }
        return tags;
    }
}
