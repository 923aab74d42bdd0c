package io.quayside.cluster.raft;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.ratis.util.AwaitForSignal;

/**
 * Wakes the thread that applies a group's entries. Ratis's own signal is lost if it comes just before the wait, so
 * Ratis polls ten times a second in every group. This signal is kept until it is seen, and needs no such polling.
 */
final class CommitSignal extends AwaitForSignal {
    private static final long LONGEST_WAIT_SECONDS = 5;

    /** No client waits for a follower to apply an entry, and applying several at once saves thread switches and writes. */
    private static final long FOLLOWER_DELAY_MILLIS = 20;

    private final Semaphore signals = new Semaphore(0);
    private final BooleanSupplier isFollower;

    CommitSignal(BooleanSupplier isFollower) {
        super("commit");
        this.isFollower = isFollower;
    }

    @Override
    public void await() throws InterruptedException {
        signals.acquire();
        signals.drainPermits();
    }

    @Override
    public boolean await(long pollInterval, TimeUnit unit) throws InterruptedException {
        boolean signalled = signals.tryAcquire(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS);
        if (signalled && isFollower.getAsBoolean()) {
            Thread.sleep(FOLLOWER_DELAY_MILLIS);
        }
        signals.drainPermits();
        return signalled;
    }

    @Override
    public void signal() {
        signals.release();
    }
}
