package io.quayside.core.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.testing.Publishes;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VhostQuotaTest extends VhostTest {
    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    private static Request.DeclareQueue declaration(String name) {
        return new Request.DeclareQueue(QueueDefinition.durable(name, QueuePreset.DECLARED, Map.of()));
    }

    @Test
    void theLimitOnQueuesRefusesOnlyNewQueuesOfUsers() throws Exception {
        vhost.declare("a");
        vhost.declare("b");
        vhost.limit(TenantLimit.VHOST_QUEUES, 1);
        vhost.restart();
        TestVhost.Client ann = vhost.connectAs("ann");

        ann.ask(declaration("a"));
        for (Request<?> creation : List.of(
                declaration("c"),
                new Request.EnsureExists(Resource.queue("c")),
                new Request.CreateTemporary(Resource.queue("c")))) {
            assertRefused(
                    Refusal.Reason.LIMIT_REACHED, "(1) is reached (vhost limit max-queues)", () -> ann.ask(creation));
        }
        vhost.declare("of the server");

        assertThat(vhost.queues()).containsExactlyInAnyOrder("a", "b", "of the server");
        assertThat(vhost.runtime.queueCount()).isEqualTo(3);
    }

    @Test
    void storedBytesIncludeHeadersAndEveryQueuesCopyUntilItIsSettled() {
        vhost.fanOut("x", "a", "b");
        Message message = vhost.withHeaders(new Route("x", ""), "h=" + "v".repeat(1000), "");
        vhost.limit(TenantLimit.VHOST_STORED_BYTES, 3L * message.size());
        TestVhost.Client ann = vhost.connectAs("ann");
        ann.ask(new Request.Publish(message));
        Delivery unsettled = ann.get("a");

        assertThat(vhost.runtime.storedBytes()).isEqualTo(2L * message.size()).isGreaterThan(2000);
        assertRefused(
                Refusal.Reason.LIMIT_REACHED,
                "(vhost limit max-stored-bytes)",
                () -> ann.ask(new Request.Publish(message)));
        assertThat(vhost.status("b").ready()).isOne();

        ann.settle(LeaseOutcome.ACCEPTED, unsettled);
        assertThat(ann.ask(new Request.Publish(message)).outcome()).isEqualTo(PublishOutcome.ACCEPTED);
    }

    @Test
    void aTransactionThatWouldExceedTheStoredBytesCommitsNothing() {
        vhost.declare("q");
        Message message = vhost.persistent("q", "m");
        vhost.limit(TenantLimit.VHOST_STORED_BYTES, message.size());
        TestVhost.Client ann = vhost.connectAs("ann");
        ann.start(Publishes.transactional(message));
        ann.start(Publishes.transactional(message));

        assertRefused(Refusal.Reason.LIMIT_REACHED, "max-stored-bytes", () -> ann.ask(new Request.Commit(List.of())));

        assertThat(vhost.runtime.storedBytes()).isZero();
    }

    @Test
    void messagesOnDiskCountAfterARestartAndAVhostOverItsLimitStillDeliversThem() throws Exception {
        vhost.declare("q");
        vhost.publish(Stream.generate(() -> vhost.persistent("q", "kept")).limit(3000));
        vhost.publish(Stream.generate(() -> vhost.message(Route.toQueue("q"), "transient", false, 0, Message.NO_TTL))
                .limit(10));
        vhost.receive("q", 500, 1000);
        vhost.limit(TenantLimit.VHOST_STORED_BYTES, 0);

        vhost.restart();

        assertThat(vhost.runtime.storedBytes())
                .isEqualTo(3000L * vhost.persistent("q", "kept").size());
        vhost.pass(1000);
        assertThat(vhost.drain("q")).hasSize(3000);
        assertThat(vhost.runtime.storedBytes()).isZero();
    }

    @Test
    void theLastOfTheDiskIsKeptForOtherVhostsIfThereAreAny() {
        vhost.declare("q");
        vhost.publish("q", "x".repeat(1_000_000));
        vhost.freeBytes = TestVhost.SMALL_FILES.reserveBytes() + 50_000;
        vhost.pass(1000);
        assertThat(vhost.runtime.alarm()).as("as the only vhost").isNull();

        vhost.users.setCatalog(vhost.users.catalog().withVhosts(List.of("other"), Map.of()));
        vhost.pass(1000);
        assertThat(vhost.runtime.alarm()).isEqualTo(Alarm.DISK);

        vhost.drain("q");
        vhost.storedByOthers = 1_000_000;
        vhost.publish("q", "x".repeat(20_000));
        assertThat(vhost.runtime.alarm()).as("while it holds little").isNull();
        vhost.publish("q", "x".repeat(40_000));
        assertThat(vhost.runtime.alarm()).as("once it holds more than is free").isEqualTo(Alarm.DISK);
    }
}
