package io.quayside.cluster.raft;

import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.util.MD5FileUtil;

/** Plans how the groups of a stopped node move to another key. Files that a start would discard are deleted. */
public final class GroupConversion {
    private final List<ConversionStep> steps = new ArrayList<>();

    private GroupConversion() {}

    /** @param root holds the directory of each group */
    public static List<ConversionStep> steps(Path root, Function<UUID, Encryption> encryptions) throws IOException {
        GroupConversion plan = new GroupConversion();
        plan.refuseDamagedCopies(root);
        plan.deleteDrafts(root);
        for (Path directory : Directories.finishedFilesIn(root)) {
            Optional<UUID> group = DamagedCopies.groupOf(directory);
            if (group.isPresent()) {
                Encryption encryption = encryptions.apply(group.get());
                plan.addLog(directory, new EntryEncryption(group.get(), encryption));
                plan.addSnapshots(directory, encryption);
            }
        }
        return plan.steps;
    }

    /** A damaged copy can be neither converted nor left as it is, and only the operator may delete it. */
    private void refuseDamagedCopies(Path root) throws IOException {
        for (Path place : DamagedCopies.placesBeside(root)) {
            for (Path copy : Directories.finishedFilesIn(place)) {
                if (Files.isDirectory(copy)) {
                    throw new DamageException(
                            copy + " is a damaged copy. Repair its vhost if that is still to do, and then remove it");
                }
            }
            steps.add(ConversionStep.deleting(place));
        }
    }

    private void deleteDrafts(Path root) throws IOException {
        Directories.draftsUnder(root).forEach(draft -> steps.add(ConversionStep.deleting(draft)));
    }

    private void addLog(Path group, EntryEncryption encryption) throws IOException {
        RaftLogCheck.verifyStopped(group);
        for (LogSegmentPath segment : RaftLogCheck.segments(group)) {
            steps.add(new RaftSegmentConversion(segment, encryption));
        }
    }

    private void addSnapshots(Path group, Encryption encryption) throws IOException {
        steps.add(ConversionStep.deleting(group.resolve(Replica.WORK_DIRECTORY)));
        steps.add(ConversionStep.deleting(group.resolve(RaftStorageDirectory.TMP_DIR_NAME)));
        Path current = group.resolve(RaftStorageDirectory.STATE_MACHINE_DIR_NAME);
        addLatestSnapshot(current, encryption);
        for (Path earlier : UnfinishedFiles.snapshotsSetAside(group)) {
            if (Files.exists(current)) {
                steps.add(ConversionStep.deleting(earlier));
            } else {
                addLatestSnapshot(earlier, encryption);
            }
        }
    }

    private void addLatestSnapshot(Path snapshots, Encryption encryption) throws IOException {
        Optional<Path> latest = SnapshotStore.latestIn(snapshots);
        for (Path snapshot : Directories.finishedFilesIn(snapshots)) {
            if (!latest.equals(Optional.of(snapshot))) {
                steps.add(ConversionStep.deleting(snapshot));
                continue;
            }
            for (Path file : Directories.filesUnder(snapshot)) {
                if (file.toString().endsWith(MD5FileUtil.MD5_SUFFIX)) {
                    steps.add(ConversionStep.deleting(file));
                } else if (Files.size(file) > 0 && !Directories.isDraft(file)) {
                    steps.add(new FileConversion(file, encryption, false));
                }
            }
        }
    }
}
