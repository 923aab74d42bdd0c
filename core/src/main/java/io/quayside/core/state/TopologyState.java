package io.quayside.core.state;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.DeadLetterBacklog;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.VhostLabel;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A vhost's exchanges, queues, bindings and policies, as facts have built them. */
public final class TopologyState {

    private final QueueStorage storage;
    private final MessageReader reader;
    private final Policies policies;
    private final ResourceDirectories directories;
    private final DeduplicationStore deduplication;
    private final HeaderIdStore headerIds;
    private final RedriveHistory redrives = new RedriveHistory();
    private final StreamState streams = new StreamState();
    private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
    private final Map<Long, Queue> queuesById = new LinkedHashMap<>();
    private final Map<String, Queue> queuesByName = new HashMap<>();

    private final Map<String, Queue> delayQueues = new HashMap<>();
    private final Map<Resource, Set<Binding>> bindingsByDestination = new HashMap<>();
    private final DeadLetterBacklogs backlogs = new DeadLetterBacklogs();
    private final TopologyMemory memory;

    /** Bindings and subscriptions. */
    private long routeCount;

    /** A request looks a queue up by its name, and its facts then by its id. */
    private @Nullable Queue lastFound;

    private int listedQueueCount;
    private volatile long version;
    private volatile boolean hasEventBindings;
    private VhostLabel label = VhostLabel.NONE;
    private String defaultQueueType = QueueSetting.CLASSIC;

    TopologyState(QueueStorage storage, MessageReader reader, AliasRules aliases) {
        this.storage = storage;
        this.reader = reader;
        this.memory = new TopologyMemory(storage.memory().topology);
        this.policies = new Policies(aliases);
        this.directories = new ResourceDirectories(policies);
        this.deduplication = new DeduplicationStore(storage);
        this.headerIds = new HeaderIdStore(storage, queuesByName::get, exchanges::get);
        ExchangeDefinition.BUILT_IN.forEach(this::declare);
    }

    /** Only {@link VhostState#apply} may call this. */
    void apply(Fact fact) {
        if (fact instanceof Fact.QueueDeclared declared) {
            declare(declared);
        } else if (fact instanceof Fact.QueueDeleted deleted) {
            retire(requireKnown(deleted.queueId()), List.of());
            queuesById.remove(deleted.queueId());
            lastFound = null;
        } else if (fact instanceof Fact.QueueRetired retired) {
            retire(requireKnown(retired.queueId()), retired.deadLetterIds());
        } else if (fact instanceof Fact.ExchangeDeclared declared) {
            declare(declared.definition());
        } else if (fact instanceof Fact.ExchangeDeleted deleted) {
            Exchange exchange = requireKnown(deleted.name());
            List.copyOf(exchange.bindings()).forEach(this::unbind);
            List.copyOf(exchange.subscriptions().all()).forEach(each -> unsubscribe(exchange, each.queue()));
            bindingsTo(Resource.exchange(deleted.name())).forEach(this::unbind);
            exchanges.remove(deleted.name());
            forget(Resource.exchange(deleted.name()));
            streams.noteChange(Resource.exchange(deleted.name()));
        } else if (fact instanceof Fact.Subscribed subscribed) {
            subscribe(subscribed.subscription());
        } else if (fact instanceof Fact.Unsubscribed unsubscribed) {
            unsubscribe(requireKnown(unsubscribed.exchange()), unsubscribed.queue());
        } else if (fact instanceof Fact.MetadataSet metadataSet) {
            directories.apply(metadataSet);
            if (!metadataSet.resource().isQueue()) {
                applyPolicies(requireKnown(metadataSet.resource().name()));
            }
        } else if (fact instanceof Fact.RedriveRecorded recorded) {
            redrives.apply(recorded);
        } else if (fact instanceof Fact.Bound bound) {
            bind(bound.binding());
        } else if (fact instanceof Fact.Unbound unbound) {
            unbind(unbound.binding());
        } else if (fact instanceof Fact.PolicySet set) {
            Policy replaced = policies.find(set.policy().id());
            policies.set(set.policy());
            Stream.concat(Stream.of(set.policy()), Stream.ofNullable(replaced)).forEach(this::reapplyPolicy);
        } else if (fact instanceof Fact.PolicyCleared cleared) {
            Policy gone = requireNonNull(policies.find(cleared.id()));
            policies.clear(cleared.id());
            reapplyPolicy(gone);
        } else if (fact instanceof Fact.LabelSet labelSet) {
            label = labelSet.label();
        } else if (fact instanceof Fact.DefaultQueueTypeSet set) {
            defaultQueueType = set.type();
        } else {
            throw new IllegalArgumentException("no rule for " + fact);
        }
        long next = version + (fact instanceof Fact.RedriveRecorded ? 0 : 1);
        version = next;
        hasEventBindings = !requireKnown(ExchangeDefinition.EVENTS).isUnused();
        // The built-in exchanges are counted with the vhost itself.
        memory.setCounts(queuesById.size(), exchanges.size() - ExchangeDefinition.BUILT_IN.size(), routeCount);
    }

    /** True if anything is bound to the event exchange. Any thread may call it. */
    public boolean hasEventBindings() {
        return hasEventBindings;
    }

    /** Rises with each change that could give a message another route. Any thread may call it. */
    public long version() {
        return version;
    }

    public TopologyMemory memory() {
        return memory;
    }

    private void subscribe(TopicSubscription subscription) {
        Exchange exchange = requireKnown(subscription.exchange());
        routeCount += exchange.subscriptions().of(subscription.queue()) == null ? 1 : 0;
        exchange.subscribe(subscription);
    }

    private void unsubscribe(Exchange exchange, String queue) {
        TopicSubscription subscription = exchange.subscriptions().of(queue);
        if (subscription != null) {
            routeCount--;
            memory.release(subscription);
            streams.forget(subscription);
            exchange.unsubscribe(queue);
        }
    }

    private void declare(ExchangeDefinition definition) {
        Exchange exchange = new Exchange(definition, reader);
        applyPolicies(exchange);
        Exchange earlier = exchanges.put(definition.name(), exchange);
        if (earlier != null) {
            earlier.bindings().forEach(exchange::bind);
            earlier.subscriptions().all().forEach(exchange::subscribe);
        }
        directories.put(definition);
    }

    private void applyPolicies(Exchange exchange) {
        exchange.setAlternate(policies.alternateOf(exchange.definition()));
        exchange.setIdRetention(policies.idRetentionOf(exchange.definition()));
        Resource resource = exchange.definition().resource();
        exchange.setArchiveRetention(policies.archiveOf(exchange.definition(), directories.metadata(resource)));
        if (exchange.archiveRetention() != null || streams.archive(resource.name()) != null) {
            streams.noteChange(resource);
        }
    }

    private void declare(Fact.QueueDeclared declared) {
        QueueRules rules = policies.rulesFor(declared.definition());
        Queue queue = queuesById.get(declared.queueId());
        noteIfOfStreams(declared.definition());
        if (queue != null && queue.isArchive()) {
            queue.redeclare(declared);
            queue.setRules(rules);
            streams.putArchive(queue);
            return;
        }
        if (queue != null) {
            if (!queue.name().equals(declared.definition().name())) {
                queuesByName.put(declared.definition().name(), queuesByName.remove(queue.name()));
                directories.rename(queue.definition(), declared.definition());
                memory.release(queue.definition().resource());
                deduplication.rename(
                        queue.definition().resource(), declared.definition().resource());
                headerIds.rename(
                        queue.definition().resource(), declared.definition().resource());
            }
            queue.redeclare(declared);
            queue.setRules(rules);
            directories.put(queue.definition());
            return;
        }
        queue = new Queue(declared, rules, storage);
        queuesById.put(queue.id(), queue);
        if (queue.isArchive()) {
            streams.putArchive(queue);
        } else if (queue.isDelayQueue()) {
            delayQueues.put(queue.name(), queue);
        } else if (DeadLetterBacklog.isDefinedBy(queue.definition())) {
            backlogs.add(queue);
        } else {
            queuesByName.put(queue.name(), queue);
            listedQueueCount += isListed(queue.definition()) ? 1 : 0;
            directories.put(queue.definition());
        }
    }

    private void retire(Queue queue, List<Long> dying) {
        boolean hadName = !queue.isRetired();
        queue.retire(dying);
        if (!hadName) {
            return;
        }
        streams.forget(queue);
        noteIfOfStreams(queue.definition());
        if (queue.isArchive()) {
            return;
        } else if (queue.isDelayQueue()) {
            delayQueues.remove(queue.name());
        } else if (DeadLetterBacklog.isDefinedBy(queue.definition())) {
            backlogs.remove(queue);
        } else {
            bindingsTo(queue.definition().resource()).forEach(this::unbind);
            queuesByName.remove(queue.name());
            listedQueueCount -= isListed(queue.definition()) ? 1 : 0;
            redrives.remove(queue);
            forget(queue.definition().resource());
        }
    }

    private void noteIfOfStreams(QueueDefinition queue) {
        if (!queue.isHidden() && (queue.isStream() || queue.stated(QueueSetting.STREAM_SOURCE) != null)) {
            streams.noteChange(queue.resource());
        }
    }

    private void forget(Resource resource) {
        directories.remove(resource);
        memory.release(resource);
        deduplication.forget(resource);
        headerIds.forget(resource);
    }

    private void bind(Binding binding) {
        requireKnown(binding.exchange()).bind(binding);
        routeCount += bindingsByDestination
                        .computeIfAbsent(binding.destination(), first -> new LinkedHashSet<>())
                        .add(binding)
                ? 1
                : 0;
    }

    private void unbind(Binding binding) {
        requireKnown(binding.exchange()).unbind(binding);
        Set<Binding> siblings = requireNonNull(bindingsByDestination.get(binding.destination()));
        routeCount -= siblings.remove(binding) ? 1 : 0;
        memory.release(binding);
        if (siblings.isEmpty()) {
            bindingsByDestination.remove(binding.destination());
        }
    }

    private void reapplyPolicy(Policy changed) {
        for (Queue queue : queuesById.values()) {
            if (!queue.isRetired() && changed.covers(queue.definition())) {
                queue.setRules(policies.rulesFor(queue.definition()));
                directories.put(queue.definition());
            }
        }
        for (Exchange exchange : exchanges.values()) {
            if (changed.covers(exchange.definition())) {
                applyPolicies(exchange);
                directories.put(exchange.definition());
            }
        }
    }

    /** Adds the whole topology and its queues' entries to a checkpoint, and changed pages to {@code overflow}. */
    void addToCheckpoint(Checkpoint checkpoint, Batch overflow) {
        List<Fact> facts = checkpoint.facts();
        facts.add(new Fact.DefaultQueueTypeSet(defaultQueueType));
        facts.add(new Fact.LabelSet(label));
        policies.all().forEach(policy -> facts.add(new Fact.PolicySet(policy)));
        // Retired queues come first, so that in a replay none takes its old name from the queue that has that name now.
        queuesById.values().stream()
                .sorted(Comparator.comparing(queue -> !queue.isRetired()))
                .forEach(queue -> queue.addToCheckpoint(checkpoint, overflow));
        exchanges.values().stream()
                .map(Exchange::definition)
                .filter(ExchangeDefinition::durable)
                .forEach(definition -> facts.add(new Fact.ExchangeDeclared(definition)));
        exchanges.values().stream()
                .flatMap(exchange -> exchange.bindings().stream())
                .filter(this::isStored)
                .forEach(binding -> facts.add(new Fact.Bound(binding)));
        exchanges.values().stream()
                .filter(exchange -> exchange.definition().durable())
                .flatMap(exchange -> exchange.subscriptions().all().stream())
                .forEach(subscription -> facts.add(new Fact.Subscribed(subscription)));
        directories.addToCheckpoint(facts, this::isStored);
        redrives.addToCheckpoint(facts, queueId -> requireKnown(queueId).survivesRestart());
        streams.addToCheckpoint(facts, this);
        deduplication.addToCheckpoint(facts, this::isStored);
        headerIds.addToCheckpoint(checkpoint, this::isStored);
    }

    /** True if both ends of the binding outlive a restart. */
    public boolean isStored(Binding binding) {
        return isStored(binding.source()) && isStored(binding.destination());
    }

    /** True if the resource outlives a restart. The resource must exist. */
    boolean isStored(Resource resource) {
        return resource.isQueue()
                ? requireNonNull(queue(resource.name())).survivesRestart()
                : requireKnown(resource.name()).definition().durable();
    }

    public boolean has(Resource resource) {
        return (resource.isQueue() ? queuesByName : exchanges).containsKey(resource.name());
    }

    @Nullable
    public Exchange exchange(String name) {
        return exchanges.get(name);
    }

    @Nullable
    public Queue queue(String name) {
        Queue queue = queuesByName.get(name);
        // Storing a reference runs a barrier of the collector, so an unchanged one is not stored again.
        if (queue != null && !queue.equals(lastFound)) {
            lastFound = queue;
        }
        return queue;
    }

    @Nullable
    public Queue queue(long id) {
        return lastFound != null && lastFound.id() == id ? lastFound : queuesById.get(id);
    }

    /** Null if the queue does not exist, or is exclusive to one connection. */
    @Nullable
    public Queue sharedQueue(String name) {
        Queue queue = queue(name);
        return queue == null || queue.definition().exclusive() ? null : queue;
    }

    /** Null if no queue has this name or alias, or if the queue is exclusive to one connection. */
    @Nullable
    public Queue queueByNameOrAlias(String name) {
        return directories
                .queues
                .find(name)
                .map(entry -> sharedQueue(entry.name()))
                .orElse(null);
    }

    /** The dialect of the queue, or else of the exchange that the message was sent to. Empty if neither has one. */
    public String dialect(Queue queue, Message message) {
        if (!policies.hasAnyDialect()) {
            return "";
        }
        return Stream.of(
                        directories.queues.findByOwnName(queue.name()),
                        directories.exchanges.findByOwnName(message.firstRoute().exchange()))
                .flatMap(Optional::stream)
                .map(listing -> listing.alias().dialect())
                .filter(dialect -> !dialect.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** The hidden queue that holds an exchange's delayed messages. Null unless the exchange is a delaying one. */
    @Nullable
    public Queue delayQueue(String exchange) {
        return delayQueues.get(exchange);
    }

    public DeadLetterBacklogs backlogs() {
        return backlogs;
    }

    /** All queues, including archives, delay queues, dead-letter backlogs and retired queues. */
    public Collection<Queue> queues() {
        return queuesById.values();
    }

    /** The queues that clients can list. */
    public List<Queue> listedQueues() {
        return queuesByName.values().stream()
                .filter(queue -> isListed(queue.definition()))
                .toList();
    }

    public int listedQueueCount() {
        return listedQueueCount;
    }

    /** Null unless a peer orders the stream's messages. See {@link PeerQueues#outboxOf}. */
    public @Nullable Queue outboxOf(Queue stream) {
        return stream.isArchive() || queue(PeerQueues.UNROUTED) == null
                ? null
                : queue(PeerQueues.outboxOf(stream.name()));
    }

    public static boolean isListed(QueueDefinition queue) {
        return !queue.isDirectReplyQueue() && !PeerQueues.includes(queue.name());
    }

    public VhostLabel label() {
        return label;
    }

    public Collection<Exchange> exchanges() {
        return exchanges.values();
    }

    public ResourceDirectories directories() {
        return directories;
    }

    public DeduplicationStore deduplication() {
        return deduplication;
    }

    public HeaderIdStore headerIds() {
        return headerIds;
    }

    /** The archive that takes the exchange's new messages, if any. */
    public @Nullable Queue activeArchiveOf(Exchange exchange) {
        return exchange.archiveRetention() == null
                ? null
                : streams.archive(exchange.definition().name());
    }

    public StreamState streams() {
        return streams;
    }

    /** How many messages of its stream have yet to enter the queue. 0 if it reads no stream. */
    public long lagOf(Queue queue) {
        return streams.lagOf(queue, this);
    }

    public RedriveHistory redrives() {
        return redrives;
    }

    public Policies policies() {
        return policies;
    }

    public List<Binding> bindingsTo(Resource destination) {
        return List.copyOf(bindingsByDestination.getOrDefault(destination, Set.of()));
    }

    /** The names of the queues that redrive to this one, or whose dead-letter exchange is bound to it. */
    public List<String> deadLetterSources(String target) {
        Set<String> bound = bindingsTo(Resource.queue(target)).stream()
                .map(Binding::exchange)
                .collect(Collectors.toSet());
        return queues().stream()
                .filter(source -> !source.isRetired() && !source.definition().exclusive())
                .filter(source -> {
                    QueueRules rules = source.rules();
                    return target.equals(rules.redriveQueue())
                            || bound.contains(rules.deadLetterExchange())
                            || ("".equals(rules.deadLetterExchange()) && target.equals(rules.deadLetterKey()));
                })
                .map(Queue::name)
                .toList();
    }

    @Nullable
    public Policy policy(Policy.Id id) {
        return policies.find(id);
    }

    public String defaultQueueType() {
        return defaultQueueType;
    }

    public Queue requireKnown(long queueId) {
        Queue queue = queue(queueId);
        if (queue == null) {
            throw new IllegalStateException("a fact names the unknown queue " + queueId);
        }
        return queue;
    }

    private Exchange requireKnown(String exchange) {
        return requireNonNull(exchanges.get(exchange), "a fact names an unknown exchange");
    }
}
