package io.quayside.core.state;

import io.quayside.core.api.Alarm;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.journal.Journal;
import io.quayside.core.memory.MemoryAccount;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says whether a vhost's publishers must wait for memory or disk space. The writer updates it, and any thread may read it. */
public final class ResourceAlarm {
    private static final Logger LOG = LoggerFactory.getLogger(ResourceAlarm.class);

    private final String vhost;
    private final Journal journal;
    private final MemoryAlarm memory;
    private final BooleanSupplier mustLeaveDisk;
    private final AtomicLong bytesDuringAlarm = new AtomicLong();
    private volatile @Nullable Alarm current;

    /** @param mustLeaveDisk whether the disk's remaining space is kept for other vhosts */
    public ResourceAlarm(String vhost, Journal journal, MemoryAccount queueState, BooleanSupplier mustLeaveDisk) {
        this.mustLeaveDisk = mustLeaveDisk;
        this.vhost = vhost;
        this.journal = journal;
        this.memory = new MemoryAlarm(queueState);
    }

    public @Nullable Alarm current() {
        return current;
    }

    /** See {@link LocalVhost#addBytesDuringAlarm}. */
    public long addBytesDuringAlarm(long bytes) {
        return bytesDuringAlarm.addAndGet(bytes);
    }

    /** Returns true if the alarm has changed. */
    public boolean update(long now) {
        boolean lowOnMemory = memory.update(now);
        Alarm next = journal.isShortOfSpace() || mustLeaveDisk.getAsBoolean()
                ? Alarm.DISK
                : lowOnMemory ? Alarm.MEMORY : null;
        if (next == current) {
            return false;
        }
        bytesDuringAlarm.set(0);
        current = next;
        if (next == null) {
            LOG.info("Vhost '{}' takes messages again", vhost);
        } else {
            LOG.warn("Vhost '{}' is {}: publishers wait until consumers make room", vhost, next.text());
        }
        return true;
    }
}
