package io.quayside.cluster;

import static io.quayside.cluster.ThreeNodes.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.Requester;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.report.Damage;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** One byte of one node's copy of a vhost is flipped. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class DamagedCopyTest {
    private static final List<String> FEW = bodies(20, 0);

    @TempDir
    Path root;

    private static List<String> bodies(int count, int paddingBytes) {
        return IntStream.range(0, count)
                .mapToObj(i -> "<body " + i + ">" + "x".repeat(paddingBytes))
                .toList();
    }

    private static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.seek(offset);
            int value = open.read();
            open.seek(offset);
            open.write(value ^ 1);
        }
    }

    /** Returns false if no file there has the text. */
    private static boolean flipText(Path directory, String text) throws IOException {
        for (Path file : Directories.filesUnder(directory)) {
            int offset = Files.readString(file, ISO_8859_1).indexOf(text);
            if (offset >= 0) {
                flip(file, offset);
                return true;
            }
        }
        return false;
    }

    private static Path latestSnapshot(Path copy) throws IOException {
        return Directories.finishedFilesIn(copy.resolve("sm")).stream()
                .max(Comparator.comparingLong(
                        each -> Long.parseLong(each.getFileName().toString().replaceAll(".*_", ""))))
                .orElseThrow();
    }

    private static Map<Path, String> contents(Path directory) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        for (Path file : Directories.filesUnder(directory)) {
            contents.put(directory.relativize(file), Files.readString(file, ISO_8859_1));
        }
        return contents;
    }

    /** Waits until the copy has lost its vote, and another node serves. */
    private static void awaitOutOfService(ThreeNodes cluster, String vhost, String node, String seenBy) {
        await().untilAsserted(() -> {
            assertThat(cluster.group(seenBy, vhost).damage())
                    .extracting(Damage::node)
                    .containsExactly(node);
            assertThat(cluster.group(seenBy, vhost).leader()).isNotEmpty();
            assertThat(cluster.group(seenBy, vhost).voters()).hasSize(2).doesNotContain(node);
        });
    }

    @Test
    void damageInAStoppedNodeCostsOnlyThoseCopiesAndARepairBringsThemBack() throws Exception {
        List<String> hurt = List.of("checkpoint", "log", "message", "page");
        List<String> many = bodies(3000, 0);
        try (ThreeNodes cluster = new ThreeNodes(root, "checkpoint", "log", "message", "page", "sound")) {
            for (String vhost : List.of("checkpoint", "log", "message", "page", "sound")) {
                cluster.publish("a", vhost, many);
            }
            cluster.stop("a");
            flip(latestSnapshot(cluster.copy("a", "groups", "checkpoint")).resolve("checkpoint"), 40);
            assertThat(flipText(cluster.copy("a", "groups", "log").resolve("current"), "<body 7>"))
                    .isTrue();
            assertThat(flipText(latestSnapshot(cluster.copy("a", "groups", "message")), "<body 7>"))
                    .isTrue();
            flip(
                    Directories.filesUnder(latestSnapshot(cluster.copy("a", "groups", "page"))
                                    .resolve("pages"))
                            .get(0),
                    SegmentLog.MAX_EMPTY_BYTES + 100);
            Map<Path, String> damagedLog = contents(cluster.copy("a", "groups", "log"));

            cluster.start("a");
            // Damage in a message or a page shows only when it is read, which the leader does.
            for (String vhost : hurt) {
                await().untilAsserted(() -> {
                    assertThat(cluster.read("a", vhost, many.size())).isEqualTo(many);
                    assertThat(cluster.broker("a").damage())
                            .extracting(Damage::vhost)
                            .contains(vhost);
                });
                awaitOutOfService(cluster, vhost, "a", "b");
            }
            await().until(() -> cluster.broker("a").localVhost("sound").isPresent());
            assertThat(cluster.broker("b").damage()).isEmpty();
            assertThatThrownBy(() -> cluster.membership("b").transfer("log", "a"))
                    .hasMessageContaining("is damaged");
            assertThatThrownBy(() -> cluster.membership("b").repair("sound", "a"))
                    .hasMessage("node a has no damaged copy of vhost 'sound'");

            assertThat(cluster.group("b", "log").damage().get(0).text())
                    .contains(
                            cluster.copy("a", "damaged", "log").toString(), "'quayside cluster repair a --vhost log'");

            assertThat(contents(Path.of(cluster.membership("b").repair("log", "a"))))
                    .isEqualTo(damagedLog);
            cluster.membership("b").repair("message", "a");
            cluster.membership("b").repair("page", "a");
            cluster.broker("b").deleteVhost("checkpoint", Requester.SERVER);
            cluster.awaitSettled();
            for (String vhost : List.of("log", "message", "page", "sound")) {
                assertThat(cluster.read("a", vhost, many.size())).isEqualTo(many);
            }
            assertThat(cluster.broker("a").damage()).isEmpty();
            assertThat(Directories.finishedFilesIn(root.resolve("a/cluster/set-aside")))
                    .hasSize(hurt.size());
        }
    }

    @Test
    void aRunningFollowerThatFindsDamageGoesOutOfServiceAndForwards() throws Exception {
        try (ThreeNodes cluster = new ThreeNodes(root, "v")) {
            cluster.publish("a", "v", FEW);
            cluster.membership("a").transfer("v", "c");
            cluster.awaitSettled();
            cluster.publish("c", "v", List.of("in a second segment"));
            await().ignoreExceptions()
                    .until(() -> flipText(cluster.copy("b", "groups", "v").resolve("work/journal"), "<body 7>"));

            // A leader's last checkpoint has each copy merge its small segments.
            cluster.membership("c").transfer("v", "a");
            awaitOutOfService(cluster, "v", "b", "a");
            assertThat(cluster.read("b", "v", FEW.size())).isEqualTo(FEW);
        }
    }

    @Test
    void aLeaderThatCannotReadItsLogForAFollowerMakesWay() throws Exception {
        List<String> large = bodies(40, 400_000);
        try (ThreeNodes cluster = new ThreeNodes(root, "v")) {
            cluster.stop("c");
            for (String body : large) {
                cluster.publish("a", "v", List.of(body));
            }
            assertThat(flipText(cluster.copy("a", "groups", "v").resolve("current"), "<body 12>"))
                    .isTrue();

            cluster.start("c");
            awaitOutOfService(cluster, "v", "a", "c");
            assertThat(cluster.read("a", "v", large.size()).equals(large)).isTrue();
        }
    }

    @Test
    void aRepairIsRefusedWhileTheLeadersCopyIsDamagedTooOrNoNodeServes() throws Exception {
        try (ThreeNodes cluster = new ThreeNodes(root, "v")) {
            cluster.publish("a", "v", FEW);
            cluster.stop("c");
            Files.writeString(cluster.copy("c", "groups", "v").resolve("current/raft-meta"), "uerm=1");
            cluster.start("c");
            List<Damage> found = cluster.broker("c").damage();
            cluster.stop("c");
            cluster.start("c");
            assertThat(cluster.broker("c").damage()).hasSize(1).isEqualTo(found);
            awaitOutOfService(cluster, "v", "c", "a");
            flip(latestSnapshot(cluster.copy("a", "groups", "v")).resolve("checkpoint"), 25);

            assertThatThrownBy(() -> cluster.membership("a").repair("v", "c"))
                    .hasMessageStartingWith("the copy that node a would send is damaged too");

            cluster.stop("a");
            await().until(() -> cluster.group("c", "v").leader().isEmpty());
            assertThatThrownBy(() -> cluster.membership("c").repair("v", "c"))
                    .hasMessageStartingWith("no other node serves");
            assertThat(cluster.copy("c", "damaged", "v")).isNotEmptyDirectory();
        }
    }
}
