package io.quayside.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's copies of groups that are out of service. Each is moved whole to where Ratis does not find it, so it
 * never votes again, and none of its files is changed or deleted. Thread-safe.
 */
public final class DamagedCopies {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedCopies.class);
    private static final String DAMAGED = "damaged";
    private static final String SET_ASIDE = "set-aside";
    private static final String UUID_PATTERN = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    private final Path groups;
    private final Encryption encryption;
    private final Path damaged;
    private final Path setAside;
    private final Map<UUID, String> reasons = new ConcurrentHashMap<>();

    /** Finds the copies that were taken out of service before this start. */
    DamagedCopies(Path groups, Encryption encryption) throws IOException {
        this.encryption = encryption;
        this.groups = groups;
        this.damaged = groups.resolveSibling(DAMAGED);
        this.setAside = groups.resolveSibling(SET_ASIDE);
        for (Path copy : Directories.finishedFilesIn(damaged)) {
            groupOf(copy).ifPresent(group -> reasons.put(group, storedReason(group)));
        }
    }

    /** The directories that hold the damaged copies of the groups in {@code groups}. */
    static List<Path> placesBeside(Path groups) {
        return List.of(groups.resolveSibling(DAMAGED), groups.resolveSibling(SET_ASIDE));
    }

    /** Empty unless the directory's name is a group's id. */
    static Optional<UUID> groupOf(Path directory) {
        return Optional.of(String.valueOf(directory.getFileName()))
                .filter(name -> name.matches(UUID_PATTERN))
                .map(UUID::fromString);
    }

    private String storedReason(UUID group) {
        try {
            return new String(AtomicFile.read(reasonFile(group), encryption), UTF_8);
        } catch (IOException e) {
            return "its files are in " + RaftNode.groupDirectory(damaged, group);
        }
    }

    /** A description of the damage, by group. */
    public Map<UUID, String> all() {
        return Map.copyOf(reasons);
    }

    public boolean contains(UUID group) {
        return reasons.containsKey(group);
    }

    /** The group must not be running. */
    synchronized void add(UUID group, String found) throws IOException {
        Path from = RaftNode.groupDirectory(groups, group);
        Path to = RaftNode.groupDirectory(Directories.create(damaged), group);
        String reason = found.replace(from.toString(), to.toString());
        move(from, to);
        reasons.put(group, reason);
        try {
            AtomicFile.write(reasonFile(group), encryption, reason.getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("Cannot store why {} is out of service: {}", to, e.toString());
        }
    }

    /** Makes way for a fresh copy, and returns the new path of the damaged files. */
    public synchronized Path setAside(UUID group) throws IOException {
        int number = 1;
        while (Files.exists(setAside.resolve(group + "-" + number))) {
            number++;
        }
        Path target = Directories.create(setAside).resolve(group + "-" + number);
        move(RaftNode.groupDirectory(damaged, group), target);
        reasons.remove(group);
        Files.deleteIfExists(reasonFile(group));
        return target;
    }

    /** An operator may have taken the files away already. */
    private static void move(Path from, Path to) throws IOException {
        if (Files.exists(from)) {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
            Directories.sync(requireNonNull(to.getParent()));
            Directories.sync(requireNonNull(from.getParent()));
        }
    }

    private Path reasonFile(UUID group) {
        return damaged.resolve(group + ".reason");
    }
}
