package io.quayside.core.durability;

import static io.quayside.core.testing.TestVhost.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.engine.VhostSalvage;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.report.Damage;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueSetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first page that is stored, of the queue {@code hurt}, gets one flipped byte. */
class DamagedPageTest extends VhostTest {
    private static final int MESSAGES = 3000;

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    @BeforeEach
    void fill() throws Exception {
        vhost.fanOut("both", "hurt", "sound");
        vhost.publish(numbers(0, MESSAGES).stream().map(body -> vhost.persistent("hurt", body)));
        vhost.restart();
        vhost.publish("sound", "a");
    }

    private void damageFirstPage() throws IOException {
        Path file = Directories.filesUnder(directory.resolve("pages")).stream()
                .sorted()
                .findFirst()
                .orElseThrow();
        byte[] bytes = Files.readAllBytes(file);
        bytes[SegmentLog.MAX_EMPTY_BYTES + 100] ^= 1;
        Files.write(file, bytes);
    }

    /** Links the files that {@code to} lacks. A link shows what is appended later, and outlasts a deletion. */
    private static void linkFiles(Path from, Path to) throws IOException {
        for (Path file : Directories.filesUnder(from)) {
            Path link = to.resolve(from.relativize(file));
            if (!Files.exists(link)) {
                Files.createDirectories(link.getParent());
                Files.createLink(link, file);
            }
        }
    }

    private void assertOnlyHurtIsOutOfService() {
        assertThat(vhost.runtime.damage()).extracting(Damage::queue).containsExactly("hurt");
        assertRefused(
                Refusal.Reason.DAMAGED,
                "queue 'hurt' in vhost '/' is out of service",
                () -> vhost.receive("hurt", 1, 1));
        vhost.publish(Stream.of(vhost.message(new Route("both", ""), "b", true, 0, Message.NO_TTL)));
        assertThat(bodies(vhost.drain("sound"))).endsWith("b");
    }

    @Test
    void itIsFoundAtTheStartWithNoClientAndASalvageAfterMoreWorkStillFindsEveryMessage(@TempDir Path fresh)
            throws Exception {
        damageFirstPage();
        for (int start = 0; start < 3; start++) {
            vhost.restart();
            vhost.run();
            assertOnlyHurtIsOutOfService();
            vhost.publish(numbers(0, 2000).stream().map(body -> vhost.persistent("sound", body.repeat(50))));
            vhost.drain("sound");
        }
        vhost.restart();

        new VhostSalvage(directory, Encryption.NONE, new PlainHeaders(), place -> {}, loss -> {}).writeTo(fresh);
        try (TestVhost salvaged = new TestVhost(fresh, TestVhost.ROOMY)) {
            List<String> found = new ArrayList<>(bodies(salvaged.drain(VhostSalvage.QUEUE)));
            found.addAll(bodies(salvaged.drain("hurt")));
            assertThat(found)
                    .startsWith(numbers(0, MESSAGES).toArray(String[]::new))
                    .endsWith("b", "b", "b");
        }
    }

    @Test
    void aRedriveThatComesUponItStops() throws Exception {
        vhost.ask(new Request.StartRedrive("hurt", "sound", 1));
        vhost.restart();
        damageFirstPage();
        vhost.restart();
        for (int second = 0; second < 3; second++) {
            vhost.pass(1000);
        }

        assertThat(vhost.ask(new Request.ListRedrives("hurt")).get(0).status()).isEqualTo(RedriveTask.Status.DAMAGED);
    }

    @Test
    void aConsumerThatComesUponItIsCancelledAndGetsNothingFromBehindIt() throws Exception {
        damageFirstPage();

        TestVhost.RecordingConsumer consumer = vhost.connect().consume("hurt", true, 0);

        assertThat(consumer.cancelled).isTrue();
        assertThat(consumer.deliveries).isEmpty();
        assertOnlyHurtIsOutOfService();
    }

    @Test
    void aReplayGoesOnPastTheFactsAboutItsMessages() throws Exception {
        vhost.ask(new Request.DeleteMessage(
                "hurt", vhost.receive("hurt", 5, 1000).get(0).receipt()));
        damageFirstPage();

        vhost.crash();
        vhost.run();

        assertOnlyHurtIsOutOfService();
    }

    @Test
    void theQueueDoesNotExpireAndAPurgePutsItBackInService() throws Exception {
        damageFirstPage();
        vhost.restart();
        vhost.ask(new Request.SetPolicy(TestVhost.policy("idle", "hurt", "expires", 1000)));
        vhost.pass(5000);
        assertOnlyHurtIsOutOfService();

        vhost.ask(new Request.PurgeQueue("hurt", false));
        vhost.publish("hurt", "new");
        assertThat(vhost.runtime.damage()).isEmpty();
        vhost.crash();

        assertThat(bodies(vhost.drain("hurt"))).containsExactly("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPageOfLeasesThatAPurgeTookStaysGoneAfterACrash(boolean isInCheckpoint, @TempDir Path links) throws Exception {
        vhost.ask(new Request.PurgeQueue("hurt", true));
        vhost.drain("sound");
        vhost.restart();
        vhost.run();
        vhost.publish(numbers(0, 150).stream().map(body -> vhost.persistent("hurt", body)));
        List<Delivery> leased = new ArrayList<>();
        while (leased.size() < 150) {
            leased.addAll(vhost.receive("hurt", 150, 60_000));
        }
        if (isInCheckpoint) {
            vhost.restart();
        }
        damageFirstPage();
        // Naming every lease reads every page of leases, the damaged one too.
        leased.forEach(each -> vhost.connect()
                .start(new Request.ChangeLease("hurt", each.receipt(), 60_000, TestVhost.MAX_LEASE_MILLIS)));
        vhost.run();
        assertThat(vhost.runtime.damage()).hasSize(1);

        linkFiles(directory, links);
        vhost.ask(new Request.PurgeQueue("hurt", false));
        int spared = vhost.status("hurt").leased();
        assertThat(spared).isBetween(100, 149);
        // As if the crash came after the purge was synced, and before a new checkpoint replaced the old one.
        Files.delete(directory.resolve("checkpoint"));
        linkFiles(links, directory);
        vhost.crash();

        assertThat(vhost.status("hurt").leased()).isEqualTo(spared);
        vhost.pass(60_000);
        assertThat(vhost.runtime.damage()).isEmpty();
        assertThat(vhost.drain("hurt")).hasSize(spared);
    }

    @Test
    void messagesOfOtherQueuesGoOnExpiring() throws Exception {
        vhost.declare("brief", QueueSetting.MESSAGE_TTL, 100);
        vhost.publish(numbers(0, MESSAGES).stream().map(body -> vhost.persistent("brief", body)));
        damageFirstPage();
        vhost.connect().consume("hurt", true, 0);

        vhost.pass(100);

        assertThat(vhost.status("brief").ready()).isZero();
        assertOnlyHurtIsOutOfService();
    }
}
