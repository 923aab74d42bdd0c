package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/** A group's snapshots: directories, each named by the mark that it is the state at. Thread-safe. */
public final class Snapshots implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("\\d+_\\d+");

    private final NavigableMap<Long, SnapshotInfo> byIndex = new ConcurrentSkipListMap<>();
    private final Path directory;

    Snapshots(Path directory) {
        this.directory = directory;
    }

    /** Where to put the files of one, before {@link #publish}. */
    public Path draft(Mark mark) {
        return Directories.draftOf(place(mark));
    }

    public void publish(Mark mark) throws IOException {
        Directories.syncTree(draft(mark));
        Directories.publish(place(mark));
        list(mark);
    }

    /** Finds those that are there, at the start or after the leader has sent one. */
    void load() throws IOException {
        byIndex.clear();
        for (String name : Leftovers.deleteAll(
                Directories.create(directory), NAME.asMatchPredicate().negate())) {
            String[] numbers = name.split("_", 2);
            list(new Mark(Long.parseLong(numbers[0]), Long.parseLong(numbers[1])));
        }
    }

    private void list(Mark mark) throws IOException {
        List<FileInfo> files = new ArrayList<>();
        for (Path file : Directories.filesUnder(place(mark))) {
            // Ratis leaves a digest beside each file that it has received and checked.
            if (file.toString().endsWith(MD5FileUtil.MD5_SUFFIX)) {
                Files.delete(file);
            } else {
                files.add(new FileInfo(file.toAbsolutePath(), null));
            }
        }
        byIndex.put(mark.index(), new FileListSnapshotInfo(files, mark.term(), mark.index()));
    }

    Optional<Path> latest() {
        return Optional.ofNullable(getLatestSnapshot()).map(this::place);
    }

    /** The index of the latest, or -1. */
    long latestIndex() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? -1 : latest.getIndex();
    }

    /** How many files the latest has. */
    public int fileCount() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? 0 : latest.getFiles().size();
    }

    /** The index of the one before the latest, or -1. */
    long previousIndex() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? -1 : requireNonNullElse(byIndex.lowerKey(latest.getIndex()), -1L);
    }

    void deleteAllButLatest() throws IOException {
        while (byIndex.size() > 1) {
            Path oldest = place(requireNonNull(byIndex.pollFirstEntry()).getValue());
            Directories.deleteTree(oldest);
        }
    }

    private Path place(SnapshotInfo snapshot) {
        return place(new Mark(snapshot.getTerm(), snapshot.getIndex()));
    }

    private Path place(Mark mark) {
        return directory.resolve(mark.term() + "_" + mark.index());
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        Map.Entry<Long, SnapshotInfo> last = byIndex.lastEntry();
        return last == null ? null : last.getValue();
    }

    @Override
    public void init(RaftStorage storage) {}

    @Override
    public void format() {}

    /** The state machine knows better when one is no longer being sent. */
    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}
}
