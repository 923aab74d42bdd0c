package io.quayside.core.vhost;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Profile;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the two halves of an application meet whichever starts first. If AMQP declares what a policy gives an alias, and
 * SQS or SNS has already made something under that alias, the two are one: it takes the new name, and keeps the alias.
 * What AMQP's clients already use under its present name is left alone, and so is what the declarer has no rights on.
 */
record Adoption(Namespace names, Ledger ledger, Lines lines) {
    /** The name that {@code declared} has must be free. */
    @Nullable
    Queue strayFor(QueueDefinition declared, Holder asker) {
        Queue stray = names.queue(names.policies().guiseOf(declared).name());
        boolean fits = declared.maker() != Door.SQS && !declared.exclusive() && !declared.autoDelete();
        return fits
                        && stray != null
                        && stray.definition().maker() == Door.SQS
                        && mayTake(stray.definition().resource(), asker)
                        && lines.of(stray).subscriptions.isEmpty()
                        && names.bindingsTo(stray.definition().resource()).isEmpty()
                ? stray
                : null;
    }

    void rename(Queue queue, String name) {
        Resource old = queue.definition().resource();
        ledger.redeclare(queue, queue.definition().named(name));
        for (Queue source : names.queues()) {
            if (!source.isRetired() && old.name().equals(source.definition().text(QueueSetting.REDRIVE_QUEUE))) {
                ledger.redeclare(
                        source, source.definition().amended(Map.of(QueueSetting.REDRIVE_QUEUE.key(), Value.of(name))));
            }
        }
        for (Exchange exchange : names.exchanges()) {
            for (TopicSubscription before : List.copyOf(exchange.subscriptions().all())) {
                TopicSubscription after = before.following(old, name);
                if (!after.equals(before)) {
                    ledger.unsubscribe(before);
                    ledger.subscribe(after);
                }
            }
        }
    }

    /** The name that {@code declared} has must be free. */
    @Nullable
    Exchange strayFor(ExchangeDefinition declared, Holder asker) {
        Exchange stray = names.exchange(names.policies().guiseOf(declared).name());
        return stray != null
                        && stray.definition().type() == ExchangeType.UNDECIDED
                        && mayTake(stray.definition().resource(), asker)
                        && stray.bindings().isEmpty()
                        && names.bindingsTo(stray.definition().resource()).isEmpty()
                ? stray
                : null;
    }

    /** The stray goes before {@code declareHeir} runs, so that its name is free to be the alias. */
    void handOver(Exchange stray, Resource heir, Runnable declareHeir) {
        Resource old = stray.definition().resource();
        Profile profile = names.aws().profile(old);
        List<Fact.Remembered> memos = names.aws().memos.of(old);
        Optional<Long> scope = names.aws().memos.scopeOf(old);
        ledger.recordTopology(new Fact.ExchangeDeleted(old.name()), true);
        declareHeir.run();
        ledger.profile(heir, profile);
        scope.ifPresent(same -> ledger.record(new Fact.DeduplicationScopeSet(heir, same), true));
        memos.forEach(memo -> ledger.record(memo.ownedBy(heir), true));
        stray.subscriptions().all().forEach(subscription -> ledger.subscribe(subscription.following(old, heir.name())));
    }

    private static boolean mayTake(Resource stray, Holder asker) {
        Principal who = asker.mailbox.principal;
        return who.isServer() || Stream.of(Access.values()).allMatch(access -> who.may(access, stray.name()));
    }
}
