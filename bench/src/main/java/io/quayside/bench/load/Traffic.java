package io.quayside.bench.load;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** Producers and consumers of any protocols, a thread for each. A body starts with the time of its sending, as text. */
public final class Traffic implements Load {
    public static final String QUEUE = "bench";

    static final int STAMP_BYTES = 16;

    private static final HexFormat HEX = HexFormat.of();

    private final long mostUnderWay;
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong delivered = new AtomicLong();
    private final Recorder latencies = new Recorder(2);
    private final List<Thread> threads;
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private volatile boolean goesOn = true;

    public interface Part {
        /** Returns soon after the traffic has ended. */
        void run(Traffic traffic) throws Exception;
    }

    /** @param mostUnderWay so that producers cannot outrun consumers, and the cost is that of whole journeys */
    public Traffic(long mostUnderWay, Part... parts) {
        this.mostUnderWay = mostUnderWay;
        this.threads =
                Stream.of(parts).map(part -> new Thread(() -> attempt(part))).toList();
        threads.forEach(thread -> thread.setDaemon(true));
        threads.forEach(Thread::start);
    }

    @Override
    public Window watch(int seconds) throws InterruptedException {
        long began = System.nanoTime();
        long before = delivered.get();
        latencies.reset();
        TimeUnit.SECONDS.sleep(seconds);
        Histogram seen = latencies.getIntervalHistogram();
        if (failure.get() != null || delivered.get() == before) {
            throw new IllegalStateException("the traffic has stopped", failure.get());
        }
        return new Window(
                delivered.get() - before,
                (System.nanoTime() - began) / 1e9,
                seen.getValueAtPercentile(50) / 1e6,
                seen.getValueAtPercentile(99) / 1e6);
    }

    @Override
    public void close() {
        goesOn = false;
        threads.forEach(Thread::interrupt);
        await().atMost(Duration.ofMinutes(1)).until(() -> threads.stream().noneMatch(Thread::isAlive));
    }

    boolean goesOn() {
        return goesOn;
    }

    /** Whether so many more may be sent now. */
    boolean admit(int count) {
        boolean hasRoom = sent.get() + count - delivered.get() <= mostUnderWay;
        sent.addAndGet(hasRoom ? count : 0);
        return hasRoom;
    }

    void awaitRoom(int count) {
        while (goesOn && !admit(count)) {
            LockSupport.parkNanos(500_000);
        }
    }

    static String body(int bytes) {
        return HEX.toHexDigits(System.nanoTime()) + "x".repeat(bytes - STAMP_BYTES);
    }

    /** @param stamp of one of those messages, which is taken for them all */
    void arrived(int count, CharSequence stamp) {
        latencies.recordValueWithCount(
                Math.max(0, System.nanoTime() - HexFormat.fromHexDigitsToLong(stamp, 0, STAMP_BYTES)), count);
        delivered.addAndGet(count);
    }

    private void attempt(Part part) {
        try {
            part.run(this);
        } catch (Exception e) {
            fail(e);
        }
    }

    void fail(Exception cause) {
        failure.compareAndSet(null, cause);
    }
}
