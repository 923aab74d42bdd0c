package io.quayside.core.history;

import static java.util.Objects.requireNonNull;

import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.report.VhostSample;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects samples into blocks, stores them, and answers queries. One thread records, and any may read.
 *
 * <p>A series that does not change is not recorded. So that old blocks can be deleted all the same, each vhost has a
 * complete sample every hour, and after anything that may have lost one of its changes.
 */
final class History {
    private static final Logger LOG = LoggerFactory.getLogger(History.class);
    private static final long COMPLETE_EVERY_SECONDS = Duration.ofHours(1).toSeconds();

    /** A crash loses only this much, unless the block is too large to be written that often. */
    private static final int SAVE_EVERY_SECONDS = 10;

    private static final int MAX_BYTES_SAVED_EARLY = 1 << 20;

    private final HistoryStore store;
    private final MemoryAccount memory;
    private final BooleanSupplier isShortOfSpace;
    private final Map<String, Long> completeAt = new HashMap<>();
    private @Nullable OpenBlock open;
    private long lastSecond;
    private boolean isFailing;

    History(HistoryStore store, MemoryAccount memory, BooleanSupplier isShortOfSpace) {
        this.store = store;
        this.memory = memory;
        this.isShortOfSpace = isShortOfSpace;
    }

    /** True if the vhost's sample at this second should be a complete one. */
    boolean needsComplete(String vhost, long second) {
        return beginsBlock(second) && second - completeAt.getOrDefault(vhost, 0L) >= COMPLETE_EVERY_SECONDS;
    }

    private boolean beginsBlock(long second) {
        return open == null
                || second <= lastSecond
                || HistoryRecords.minuteOf(second) != HistoryRecords.minuteOf(lastSecond);
    }

    void record(long second, Map<String, VhostSample> samples) {
        OpenBlock before = open;
        // A reader takes a vhost's first sample in a block as the only one that can be complete.
        boolean isNewBlock = beginsBlock(second)
                || samples.entrySet().stream()
                        .anyMatch(each -> each.getValue().isComplete()
                                && requireNonNull(before).covers(each.getKey()));
        if (second < lastSecond) {
            completeAt.clear();
        }
        if (isNewBlock) {
            save(second);
        }
        OpenBlock block =
                isNewBlock ? new OpenBlock(second, memory.allowance() - store.heapBytes()) : requireNonNull(before);
        add(block, second, samples);
        memory.set(block.bytes() + store.heapBytes());
        if (second % SAVE_EVERY_SECONDS == 0 && block.bytes() < MAX_BYTES_SAVED_EARLY) {
            save(second);
        }
    }

    private synchronized void add(OpenBlock block, long second, Map<String, VhostSample> samples) {
        open = block;
        lastSecond = second;
        samples.forEach((vhost, sample) -> {
            if (!block.add(second, vhost, sample)) {
                completeAt.remove(vhost);
            } else if (sample.isComplete()) {
                completeAt.put(vhost, second);
            }
        });
    }

    /** Messages matter more than their history, so it takes none of the last free space, and its failure stops nothing. */
    void save(long nowSecond) {
        if (open == null) {
            return;
        }
        completeAt.values().removeIf(at -> nowSecond - at > 2 * COMPLETE_EVERY_SECONDS);
        try {
            if (isShortOfSpace.getAsBoolean()) {
                throw new IOException("the disk is short of space");
            }
            store.put(open.firstSecond, open.minuteRecords(key -> true), open.secondRecords(key -> true));
            store.prune(nowSecond);
            isFailing = false;
        } catch (IOException | UncheckedIOException e) {
            if (!isFailing) {
                LOG.warn("The history has a gap from now on, because it cannot be stored: {}", e.getMessage());
            }
            isFailing = true;
            completeAt.clear();
        }
    }

    List<HistoryQuery.Point> read(HistoryQuery query) {
        SeriesReader reader = new SeriesReader(query);
        NavigableMap<Long, HistoryBlock> blocks;
        synchronized (this) {
            blocks = store.since(query.afterSecond()
                    - query.stepSeconds()
                    - COMPLETE_EVERY_SECONDS
                    - 2L * HistoryRecords.SECONDS_PER_MINUTE);
            if (open != null) {
                blocks.put(
                        open.firstSecond,
                        new HistoryBlock(
                                open.firstSecond,
                                new HistoryTable.InMemory(open.minuteRecords(reader::needs)),
                                new HistoryTable.InMemory(open.secondRecords(reader::needs))));
            }
        }
        return reader.read(blocks.values());
    }
}
