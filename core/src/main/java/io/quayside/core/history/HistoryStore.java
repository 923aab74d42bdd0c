package io.quayside.core.history;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The blocks of the last day, in files or, for a server without a data directory, in memory. One thread changes it. */
public final class HistoryStore {
    static final long SECONDS_KEPT = Duration.ofHours(1).toSeconds();

    /** An hour more than is served, since a queue's depth may stem from the last complete sample. */
    private static final long MINUTES_KEPT_SECONDS = Duration.ofHours(25).toSeconds();

    private static final long MAX_DISK_BYTES = 512L << 20;
    private static final Pattern MINUTES_FILE = Pattern.compile("(\\d{1,15})\\.minutes");

    private final NavigableMap<Long, HistoryBlock> blocks = new ConcurrentSkipListMap<>();
    private final @Nullable Path directory;
    private final Encryption encryption;
    private final long maxBytes;

    HistoryStore(@Nullable Path directory, Encryption encryption, long maxBytes) {
        this.directory = directory;
        this.encryption = encryption;
        this.maxBytes = maxBytes;
    }

    public static HistoryStore inMemory(long maxBytes) {
        return new HistoryStore(null, Encryption.NONE, maxBytes);
    }

    public static HistoryStore in(Path directory, Encryption encryption) {
        return new HistoryStore(directory, encryption, MAX_DISK_BYTES);
    }

    /** Finds the stored blocks, and deletes files that belong to none. */
    void load() throws IOException {
        if (directory == null || Files.notExists(directory)) {
            return;
        }
        Set<Path> strays = new HashSet<>(Directories.filesUnder(directory));
        for (Path file : List.copyOf(strays)) {
            Matcher name = MINUTES_FILE.matcher(String.valueOf(file.getFileName()));
            if (name.matches()) {
                Path seconds = file.resolveSibling(name.group(1) + ".seconds");
                strays.remove(file);
                long first = Long.parseLong(name.group(1));
                blocks.put(
                        first,
                        new HistoryBlock(
                                first, stored(file), strays.remove(seconds) ? stored(seconds) : HistoryTable.EMPTY));
            }
        }
        for (Path stray : strays) {
            Files.delete(stray);
        }
    }

    private HistoryTable stored(Path file) throws IOException {
        return new TableFile(file, encryption, Files.size(file));
    }

    /** Replaces the block that begins at the same second. */
    void put(long firstSecond, Map<Long, byte[]> minutes, Map<Long, byte[]> seconds) throws IOException {
        // Seconds first, so that after a crash no coverage claims a second that is not stored.
        HistoryTable secondsTable = table(firstSecond + ".seconds", seconds);
        blocks.put(firstSecond, new HistoryBlock(firstSecond, table(firstSecond + ".minutes", minutes), secondsTable));
    }

    private HistoryTable table(String name, Map<Long, byte[]> records) throws IOException {
        if (directory == null || (records.isEmpty() && name.endsWith(".seconds"))) {
            return new HistoryTable.InMemory(records);
        }
        return TableFile.write(Directories.create(directory).resolve(name), encryption, records);
    }

    /** Deletes what is too old, or lies ahead because the clock was set back. Seconds and minutes each get half the space. */
    void prune(long nowSecond) throws IOException {
        long secondsBytes = 0;
        long minutesBytes = 0;
        for (HistoryBlock block : blocks.descendingMap().values()) {
            long age = nowSecond - block.firstSecond();
            secondsBytes += block.seconds().bytes();
            minutesBytes += block.minutes().bytes();
            if (age < 0 || age > MINUTES_KEPT_SECONDS || minutesBytes > maxBytes / 2) {
                blocks.remove(block.firstSecond());
                block.seconds().delete();
                block.minutes().delete();
            } else if (age > SECONDS_KEPT + HistoryRecords.SECONDS_PER_MINUTE || secondsBytes > maxBytes / 2) {
                blocks.put(
                        block.firstSecond(),
                        new HistoryBlock(block.firstSecond(), block.minutes(), HistoryTable.EMPTY));
                block.seconds().delete();
            }
        }
    }

    long heapBytes() {
        return directory == null
                ? blocks.values().stream().mapToLong(HistoryBlock::bytes).sum()
                : 0;
    }

    NavigableMap<Long, HistoryBlock> since(long epochSecond) {
        return new TreeMap<>(blocks.tailMap(epochSecond, true));
    }
}
