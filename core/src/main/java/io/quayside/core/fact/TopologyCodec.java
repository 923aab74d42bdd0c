package io.quayside.core.fact;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The stored form of what users declare. */
final class TopologyCodec {
    private static final StoredEnum<QueuePreset> PRESETS = new StoredEnum<>(
            List.of(QueuePreset.DECLARED, QueuePreset.MANAGED, QueuePreset.HIDDEN, QueuePreset.ON_DEMAND));
    private static final StoredEnum<ExchangeType> EXCHANGE_TYPES = new StoredEnum<>(List.of(
            ExchangeType.DIRECT,
            ExchangeType.FANOUT,
            ExchangeType.TOPIC,
            ExchangeType.HEADERS,
            ExchangeType.CONSISTENT_HASH,
            ExchangeType.DELAYED,
            ExchangeType.UNDECIDED,
            ExchangeType.MODULUS_HASH,
            ExchangeType.DEDUPLICATING));
    private static final StoredEnum<Resource.Kind> RESOURCE_KINDS =
            new StoredEnum<>(List.of(Resource.Kind.QUEUE, Resource.Kind.EXCHANGE));
    private static final StoredEnum<Policy.Kind> POLICY_KINDS =
            new StoredEnum<>(List.of(Policy.Kind.USER, Policy.Kind.OPERATOR));
    private static final StoredEnum<Policy.Scope> SCOPES = new StoredEnum<>(List.of(
            Policy.Scope.ALL,
            Policy.Scope.EXCHANGES,
            Policy.Scope.QUEUES,
            Policy.Scope.CLASSIC_QUEUES,
            Policy.Scope.QUORUM_QUEUES,
            Policy.Scope.STREAMS));

    private TopologyCodec() {}

    static void writeExchange(Encoder out, ExchangeDefinition exchange) {
        out.text(exchange.name()).number(EXCHANGE_TYPES.code(exchange.type()));
        out.flag(exchange.durable()).flag(exchange.autoDelete()).flag(exchange.internal());
        ValueCodec.writeTable(out, exchange.arguments());
    }

    static ExchangeDefinition readExchange(Decoder in) {
        return new ExchangeDefinition(
                in.text(), EXCHANGE_TYPES.read(in), in.flag(), in.flag(), in.flag(), ValueCodec.readTable(in));
    }

    static Encoder writeResource(Encoder out, Resource resource) {
        return out.number(RESOURCE_KINDS.code(resource.kind())).text(resource.name());
    }

    static Resource readResource(Decoder in) {
        return new Resource(RESOURCE_KINDS.read(in), in.text());
    }

    static void writeBinding(Encoder out, Binding binding) {
        writeResource(out.text(binding.exchange()), binding.destination());
        ValueCodec.writeTable(out.text(binding.key()), binding.arguments());
    }

    static Binding readBinding(Decoder in) {
        return new Binding(in.text(), readResource(in), in.text(), ValueCodec.readTable(in));
    }

    static Encoder writeQueue(Encoder out, QueueDefinition queue) {
        out.text(queue.name()).number(PRESETS.code(queue.preset()));
        out.flag(queue.durable()).flag(queue.exclusive()).flag(queue.autoDelete());
        ValueCodec.writeTable(out, queue.settings());
        return out;
    }

    static QueueDefinition readQueue(Decoder in) {
        return new QueueDefinition(
                in.text(), PRESETS.read(in), in.flag(), in.flag(), in.flag(), ValueCodec.readTable(in));
    }

    static Encoder writePolicyId(Encoder out, Policy.Id id) {
        return out.number(POLICY_KINDS.code(id.kind())).text(id.name());
    }

    static Policy.Id readPolicyId(Decoder in) {
        return new Policy.Id(POLICY_KINDS.read(in), in.text());
    }

    static void writePolicy(Encoder out, Policy policy) {
        writePolicyId(out, policy.id()).text(policy.pattern().source());
        ValueCodec.writeTable(out.number(SCOPES.code(policy.scope())).number(policy.priority()), policy.definition());
    }

    static Policy readPolicy(Decoder in) {
        return new Policy(
                readPolicyId(in), new NamePattern(in.text()), SCOPES.read(in), in.number(), ValueCodec.readTable(in));
    }

    static void writeMetadata(Encoder out, ResourceMetadata metadata) {
        out.text(metadata.accessPolicy());
        writeTexts(out, metadata.attributes());
        writeTexts(out, metadata.tags());
    }

    static ResourceMetadata readMetadata(Decoder in) {
        return new ResourceMetadata(in.text(), readTexts(in), readTexts(in));
    }

    static void writeSubscription(Encoder out, TopicSubscription subscription) {
        TopicSubscription.Origin origin = subscription.origin();
        out.text(subscription.exchange()).text(subscription.queue());
        out.text(origin.subscriberId()).text(origin.topicId()).text(origin.serverUrl());
        out.flag(subscription.raw()).text(subscription.filterPolicy()).flag(subscription.filtersBody());
        out.text(subscription.redriveQueue());
    }

    static TopicSubscription readSubscription(Decoder in) {
        return new TopicSubscription(
                in.text(),
                in.text(),
                new TopicSubscription.Origin(in.text(), in.text(), in.text()),
                in.flag(),
                in.text(),
                in.flag(),
                in.text());
    }

    static void writeWithEndpoint(Encoder out, TopicSubscription subscription) {
        writeSubscription(out, subscription);
        out.text(requireNonNull(subscription.endpoint()).url()).flag(!subscription.isPending());
    }

    static TopicSubscription readWithEndpoint(Decoder in) {
        return readSubscription(in).withEndpoint(new TopicSubscription.Endpoint(in.text(), in.flag()));
    }

    static void writeWithQueueIds(Encoder out, TopicSubscription subscription) {
        out.flag(subscription.endpoint() != null);
        if (subscription.endpoint() == null) {
            writeSubscription(out, subscription);
        } else {
            writeWithEndpoint(out, subscription);
        }
        out.text(subscription.origin().queueId()).text(subscription.origin().redriveQueueId());
    }

    static TopicSubscription readWithQueueIds(Decoder in) {
        TopicSubscription subscription = in.flag() ? readWithEndpoint(in) : readSubscription(in);
        return subscription.withOrigin(subscription.origin().withQueueIds(in.text(), in.text()));
    }

    private static void writeTexts(Encoder out, Map<String, String> texts) {
        out.list(texts.entrySet(), (to, named) -> to.text(named.getKey()).text(named.getValue()));
    }

    private static Map<String, String> readTexts(Decoder in) {
        Map<String, String> texts = new TreeMap<>();
        for (long left = in.number(); left > 0; left--) {
            texts.put(in.text(), in.text());
        }
        return texts;
    }
}
