package io.quayside.admin.api.migration;

import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.core.memory.MemoryAccount;

/**
 * Charges a running step to the memory budget, and ends the step once it is asked to stop. An interrupt would not do: the
 * step's thread runs route handlers, and an interrupt closes any file that they are writing. Thread-safe.
 */
final class MigrationMeter implements ReadMeter {
    /** A step holds a few answers at a time as trees, and a plan also holds a broker that has loaded them. */
    private static final int HEAP_BYTES_PER_BYTE_OF_LARGEST_ANSWER = 32;

    private final MemoryAccount memory;
    private long chargedBytes;
    private volatile boolean isStopped;

    MigrationMeter(MemoryAccount memory) {
        this.memory = memory;
    }

    @Override
    public synchronized void onRead(long bytes) {
        requireNotStopped();
        long neededBytes = bytes * HEAP_BYTES_PER_BYTE_OF_LARGEST_ANSWER;
        if (neededBytes <= chargedBytes) {
            return;
        } else if (neededBytes > memory.limit() || !memory.tryAdd(neededBytes - chargedBytes)) {
            throw new ManagementException(
                    ManagementException.Reason.REFUSED,
                    "the brokers' definitions or lists of queues need more memory than the budget 'management' has."
                            + " Run this step with 'quayside migrate', which uses its own");
        }
        chargedBytes = neededBytes;
    }

    void requireNotStopped() {
        if (isStopped) {
            throw new ManagementException(ManagementException.Reason.REFUSED, "the step was stopped");
        }
    }

    void stop() {
        isStopped = true;
    }

    boolean isStopped() {
        return isStopped;
    }
}
