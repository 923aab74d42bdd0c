package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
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

/** A group's snapshots. Each is a directory, named after the log position whose state it holds. Thread-safe. */
public final class SnapshotStore implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("\\d+_\\d+");

    private final NavigableMap<Long, SnapshotInfo> byIndex = new ConcurrentSkipListMap<>();
    private final Path directory;

    SnapshotStore(Path directory) {
        this.directory = directory;
    }

    /** The directory to put a snapshot's files in, before {@link #publish}. */
    public Path draft(LogPosition position) {
        return Directories.draftOf(directoryOf(position));
    }

    public void publish(LogPosition position) throws IOException {
        Directories.syncTree(draft(position));
        Directories.publish(directoryOf(position));
        register(position);
    }

    /** Finds the snapshots on disk, at the start or after the leader has sent one. */
    void load() throws IOException {
        byIndex.clear();
        for (String name : UnfinishedFiles.deleteAll(
                Directories.create(directory), NAME.asMatchPredicate().negate())) {
            register(positionOf(name));
        }
    }

    /** The snapshot that a start would use. This method changes nothing. */
    static Optional<Path> latestIn(Path directory) throws IOException {
        return Directories.finishedFilesIn(directory).stream()
                .map(each -> String.valueOf(each.getFileName()))
                .filter(NAME.asMatchPredicate())
                .max(Comparator.comparingLong(name -> positionOf(name).index()))
                .map(directory::resolve);
    }

    private static LogPosition positionOf(String name) {
        String[] numbers = name.split("_", 2);
        return new LogPosition(Long.parseLong(numbers[0]), Long.parseLong(numbers[1]));
    }

    private void register(LogPosition position) throws IOException {
        List<FileInfo> files = new ArrayList<>();
        for (Path file : Directories.filesUnder(directoryOf(position))) {
            // Ratis leaves a digest beside each file that it has received and checked.
            if (file.toString().endsWith(MD5FileUtil.MD5_SUFFIX)) {
                Files.delete(file);
            } else {
                files.add(new FileInfo(file.toAbsolutePath(), null));
            }
        }
        byIndex.put(position.index(), new FileListSnapshotInfo(files, position.term(), position.index()));
    }

    Optional<Path> latest() {
        return Optional.ofNullable(getLatestSnapshot()).map(this::directoryOf);
    }

    /** The index of the latest snapshot, or -1. */
    long latestIndex() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? -1 : latest.getIndex();
    }

    /** How many files the latest snapshot has. */
    public int fileCount() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? 0 : latest.getFiles().size();
    }

    /** The index of the second-latest snapshot, or -1. */
    long previousIndex() {
        SnapshotInfo latest = getLatestSnapshot();
        return latest == null ? -1 : requireNonNullElse(byIndex.lowerKey(latest.getIndex()), -1L);
    }

    void deleteAllButLatest() throws IOException {
        while (byIndex.size() > 1) {
            Path oldest = directoryOf(requireNonNull(byIndex.pollFirstEntry()).getValue());
            Directories.deleteTree(oldest);
        }
    }

    private Path directoryOf(SnapshotInfo snapshot) {
        return directoryOf(new LogPosition(snapshot.getTerm(), snapshot.getIndex()));
    }

    private Path directoryOf(LogPosition position) {
        return directory.resolve(position.term() + "_" + position.index());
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

    /** Does nothing, because only the state machine knows when a snapshot is no longer being sent. */
    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}
}
