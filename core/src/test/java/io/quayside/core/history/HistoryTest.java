package io.quayside.core.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.quayside.core.api.Request;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.report.VhostSample;
import io.quayside.core.testing.TestKeys;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records a real vhost on the test's clock, which starts 20 s into a minute. */
class HistoryTest extends VhostTest {
    @TempDir
    Path files;

    private Encryption encryption = Encryption.NONE;
    private long memoryBytes = 1 << 20;
    private boolean isShortOfSpace;
    private History history;

    @BeforeEach
    void begin() throws IOException {
        vhost.declare("q");
        reopen();
    }

    private void reopen() throws IOException {
        HistoryStore store = HistoryStore.in(files, encryption);
        store.load();
        history = new History(
                store,
                new MemoryTree(TestVhost.ROOMY.withLimit(Budget.HISTORY, memoryBytes)).open(Budget.HISTORY),
                () -> isShortOfSpace);
    }

    private long now() {
        return vhost.now / 1000;
    }

    private void tick(int times, int secondsEach) {
        for (int i = 0; i < times; i++) {
            vhost.pass(1000L * secondsEach);
            CompletableFuture<VhostSample> sample = vhost.runtime.sample(history.needsComplete("/", now()));
            vhost.runUntil(sample::isDone);
            history.record(now(), Map.of("/", sample.join()));
        }
    }

    private List<TrafficSample> read(Resource resource, long ageSeconds, int step) {
        return history.read(new HistoryQuery("/", resource, now() - ageSeconds, now(), step)).stream()
                .map(HistoryQuery.Point::sample)
                .toList();
    }

    private List<Long> ready(String queue, long ageSeconds, int step) {
        return read(queue == null ? null : Resource.queue(queue), ageSeconds, step).stream()
                .map(TrafficSample::ready)
                .toList();
    }

    @Test
    void aBurstOfOneSecondIsKeptWithItsTraffic() {
        tick(1, 1);
        vhost.publish("q", "a", "b", "c");
        tick(1, 1);
        vhost.receive("q", 2, 60_000);
        tick(2, 1);

        List<TrafficSample> expected = List.of(
                TrafficSample.ZERO,
                new TrafficSample(3, 0, 0, 3, 0, 0, 0),
                new TrafficSample(1, 2, 0, 0, 2, 0, 0),
                TrafficSample.ofDepth(1, 2, 0));
        assertThat(read(Resource.queue("q"), 60, 1)).isEqualTo(expected);
        assertThat(read(null, 60, 1)).isEqualTo(expected);
        assertThat(read(Resource.exchange(""), 60, 2))
                .extracting(TrafficSample::published)
                .containsExactly(3L, 0L);
    }

    @Test
    void changesWithoutAClientAreSeenAndAnIdleWriterIsNotWoken() {
        vhost.declare("brief", QueueSetting.MESSAGE_TTL, 2500, QueueSetting.DELAY, 1500);
        vhost.publish("brief", "a");
        tick(6, 1);

        assertThat(read(Resource.queue("brief"), 60, 1))
                .extracting(TrafficSample::delayed, TrafficSample::ready)
                .startsWith(tuple(1L, 0L), tuple(0L, 1L))
                .endsWith(tuple(0L, 0L));
        assertThat(vhost.runtime.sample(false)).isCompletedWithValue(VhostSample.UNCHANGED);
    }

    @Test
    void aDeletedQueueLeavesTheTotalsAndItsSuccessorStartsEmpty() {
        vhost.publish("q", "a", "b");
        tick(1, 1);
        vhost.ask(new Request.DeleteQueue("q", false, false));
        vhost.declare("q");
        vhost.publish("q", "c");
        tick(1, 1);

        assertThat(ready("q", 60, 1)).containsExactly(2L, 1L);
        assertThat(ready(null, 60, 1)).containsExactly(2L, 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestartLeavesAGapAndKeepsTheRest(boolean isEncrypted) throws Exception {
        encryption = isEncrypted ? Encryption.of(TestKeys.FIRST, null) : Encryption.NONE;
        reopen();
        vhost.publish("q", "a");
        tick(3, 1);
        history.save(now());
        vhost.restart();
        vhost.pass(5000);
        reopen();
        tick(2, 1);

        assertThat(history.read(new HistoryQuery("/", Resource.queue("q"), 0, now(), 1)))
                .extracting(
                        point -> now() - point.sampledAt(),
                        point -> point.sample().ready())
                .containsExactly(tuple(9L, 1L), tuple(8L, 1L), tuple(7L, 1L), tuple(1L, 1L), tuple(0L, 1L));
    }

    @Test
    void anIdleQueueKeepsItsDepthForADayWhileOldFilesGo() throws IOException {
        vhost.publish("q", "a");
        tick(1, 40);
        tick(27 * 6, 600);

        assertThat(ready("q", 86_400, 60)).hasSize(24 * 6).containsOnly(1L);
        assertThat(Directories.filesUnder(files))
                .filteredOn(file -> file.toString().endsWith(".minutes"))
                .hasSize(25 * 6 + 1);
        assertThat(Directories.filesUnder(files))
                .filteredOn(file -> file.toString().endsWith(".seconds"))
                .hasSizeLessThan(3);
    }

    @Test
    void queuesBeyondTheMemoryHaveGapsInsteadOfWrongFigures() throws IOException {
        memoryBytes = 8000;
        reopen();
        List<String> queues = numbers(0, 50);
        vhost.fanOut("all", queues.toArray(String[]::new));
        tick(1, 39);
        vhost.publish(Stream.of(vhost.message(new Route("all", ""), "a", true, 0, Message.NO_TTL)));
        tick(1, 1);

        assertThat(queues.stream().map(queue -> ready(queue, 1, 1))).containsOnly(List.of(1L), List.of());
        assertThat(queues.stream().map(queue -> ready(queue, 60, 60))).containsOnly(List.of(1L), List.of());
        assertThat(ready(null, 60, 1)).containsExactly(0L, 50L);
    }

    @Test
    void idleQueuesInACompleteSampleKeepTheirSecondsAndLeaveRoomForABusyOne() throws IOException {
        memoryBytes = 24_000;
        reopen();
        List<String> queues = numbers(0, 50);
        vhost.fanOut("all", queues.toArray(String[]::new));
        vhost.publish(Stream.of(vhost.message(new Route("all", ""), "a", true, 0, Message.NO_TTL)));
        tick(1, 1);
        for (String body : List.of("a", "b")) {
            vhost.publish("q", body);
            tick(1, 1);
        }

        assertThat(queues.stream().map(queue -> ready(queue, 60, 1))).containsOnly(List.of(1L, 1L, 1L));
        assertThat(ready("q", 60, 1)).containsExactly(0L, 1L, 2L);
    }

    @Test
    void busyQueuesBeyondTheMemoryForSecondsKeepTheirMinutes() throws IOException {
        memoryBytes = 24_000;
        reopen();
        List<String> queues = numbers(0, 50);
        vhost.fanOut("all", queues.toArray(String[]::new));
        for (int seconds : List.of(39, 1)) {
            vhost.publish(Stream.of(vhost.message(new Route("all", ""), "a", true, 0, Message.NO_TTL)));
            tick(1, seconds);
        }

        assertThat(queues.stream().map(queue -> ready(queue, 60, 1))).containsOnly(List.of(1L, 2L), List.of());
        assertThat(queues.stream().map(queue -> ready(queue, 60, 60))).containsOnly(List.of(2L));
    }

    @Test
    void aMinuteThatIsDamagedOrWasNotStoredIsAGap() throws IOException {
        tick(1, 40);
        vhost.publish("q", "a");
        tick(1, 60);
        Path damaged = files.resolve(now() + ".minutes");
        tick(1, 60);
        isShortOfSpace = true;
        vhost.publish("q", "b");
        tick(2, 60);
        isShortOfSpace = false;
        tick(2, 60);
        Files.write(damaged, new byte[100]);

        assertThat(ready("q", 600, 60)).startsWith(0L, 2L).endsWith(2L).doesNotContain(1L);
    }

    @Test
    void aClockThatIsSetBackDropsWhatLiesAhead() {
        vhost.publish("q", "a");
        tick(3, 60);
        vhost.now -= 600_000;
        tick(3, 60);

        assertThat(history.read(new HistoryQuery("/", Resource.queue("q"), 0, Long.MAX_VALUE, 1)))
                .isNotEmpty()
                .allMatch(point -> point.sampledAt() <= now() && point.sample().ready() == 1);
    }
}
