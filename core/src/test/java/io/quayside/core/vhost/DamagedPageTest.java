package io.quayside.core.vhost;

import static io.quayside.core.vhost.Rig.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.PlainHeaders;
import io.quayside.core.message.Route;
import io.quayside.core.report.Damage;
import io.quayside.core.request.MoveTask;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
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

/** The first page that is stored, of the queue {@code hurt}, gets one flipped byte. */
class DamagedPageTest extends RigTest {
    private static final int MESSAGES = 3000;

    @Override
    MemoryPlan memory() {
        return Rig.TINY_CACHES;
    }

    @BeforeEach
    void fill() throws Exception {
        rig.fanOut("both", "hurt", "sound");
        rig.publish(numbers(0, MESSAGES).stream().map(body -> rig.persistent("hurt", body)));
        rig.restart();
        rig.publish("sound", "a");
    }

    private void damageFirstPage() throws IOException {
        Path file = Directories.filesUnder(directory.resolve("pages")).stream()
                .sorted()
                .findFirst()
                .orElseThrow();
        byte[] bytes = Files.readAllBytes(file);
        bytes[SegmentLog.EMPTY_BYTES + 100] ^= 1;
        Files.write(file, bytes);
    }

    private void assertOnlyHurtIsOutOfService() {
        assertThat(rig.vhost.damage()).extracting(Damage::queue).containsExactly("hurt");
        assertRefused(
                Refusal.Reason.DAMAGED, "queue 'hurt' in vhost '/' is out of service", () -> rig.receive("hurt", 1, 1));
        rig.publish(Stream.of(rig.message(new Route("both", ""), "b", true, 0, Message.NO_TTL)));
        assertThat(bodies(rig.drain("sound"))).endsWith("b");
    }

    @Test
    void itIsFoundAtTheStartWithNoClientAndASalvageAfterMoreWorkStillFindsEveryMessage(@TempDir Path fresh)
            throws Exception {
        damageFirstPage();
        for (int start = 0; start < 3; start++) {
            rig.restart();
            rig.run();
            assertOnlyHurtIsOutOfService();
            rig.publish(numbers(0, 2000).stream().map(body -> rig.persistent("sound", body.repeat(50))));
            rig.drain("sound");
        }
        rig.restart();

        new Salvage(directory, new PlainHeaders(), place -> {}, loss -> {}).writeTo(fresh);
        try (Rig salvaged = new Rig(fresh, Rig.ROOMY)) {
            List<String> found = new ArrayList<>(bodies(salvaged.drain(Salvage.QUEUE)));
            found.addAll(bodies(salvaged.drain("hurt")));
            assertThat(found)
                    .startsWith(numbers(0, MESSAGES).toArray(String[]::new))
                    .endsWith("b", "b", "b");
        }
    }

    @Test
    void aRedriveThatComesUponItStops() throws Exception {
        rig.ask(new Request.StartMove("hurt", "sound", 1));
        rig.restart();
        damageFirstPage();
        rig.restart();
        for (int second = 0; second < 3; second++) {
            rig.pass(1000);
        }

        assertThat(rig.ask(new Request.ListMoves("hurt")).get(0).status()).isEqualTo(MoveTask.Status.DAMAGED);
    }

    @Test
    void aConsumerThatComesUponItIsCancelledAndGetsNothingFromBehindIt() throws Exception {
        damageFirstPage();

        Rig.Inbox inbox = rig.connect().consume("hurt", true, 0);

        assertThat(inbox.cancelled).isTrue();
        assertThat(inbox.deliveries).isEmpty();
        assertOnlyHurtIsOutOfService();
    }

    @Test
    void aReplayGoesOnPastTheFactsAboutItsMessages() throws Exception {
        rig.ask(new Request.Delete("hurt", rig.receive("hurt", 5, 1000).get(0).receipt()));
        damageFirstPage();

        rig.crash();
        rig.run();

        assertOnlyHurtIsOutOfService();
    }

    @Test
    void theQueueDoesNotExpireAndAPurgePutsItBackInService() throws Exception {
        damageFirstPage();
        rig.restart();
        rig.ask(new Request.SetPolicy(Rig.policy("idle", "hurt", "expires", 1000)));
        rig.pass(5000);
        assertOnlyHurtIsOutOfService();

        rig.ask(new Request.PurgeQueue("hurt", false));
        rig.publish("hurt", "new");
        assertThat(rig.vhost.damage()).isEmpty();
        rig.crash();

        assertThat(bodies(rig.drain("hurt"))).containsExactly("new");
    }

    @Test
    void messagesOfOtherQueuesGoOnExpiring() throws Exception {
        rig.declare("brief", QueueSetting.MESSAGE_TTL, 100);
        rig.publish(numbers(0, MESSAGES).stream().map(body -> rig.persistent("brief", body)));
        damageFirstPage();
        rig.connect().consume("hurt", true, 0);

        rig.pass(100);

        assertThat(rig.status("brief").ready()).isZero();
        assertOnlyHurtIsOutOfService();
    }
}
