package io.quayside.gateway.launcher;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives memory that the server's process no longer needs back to the operating system. G1 grows its heap after a few slow
 * pauses, as while the JIT warms up, and does not shrink it while young collections suffice. The C library likewise keeps
 * what the JIT has freed. An embedded server has no trimmer, since the process is not its own.
 */
final class MemoryTrimmer {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryTrimmer.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    /** The trimmer's own collections take at most one part in this many of the time. */
    private static final int REST_PER_PAUSE = 300;

    /** G1 counts whole regions as used, and a collection leaves about this many nearly empty. */
    private static final int PARTLY_USED_REGIONS = 2;

    private static final double TOLERATED_EXCESS = 1.25;

    private static final String MIN_FREE = "MinHeapFreeRatio";
    private static final String MAX_FREE = "MaxHeapFreeRatio";

    /** A user who sets one of these has chosen how the heap is sized. */
    private static final List<String> SIZING_OPTIONS = List.of(
            "MaxHeapSize",
            "NewSize",
            "MaxNewSize",
            MIN_FREE,
            MAX_FREE,
            "DisableExplicitGC",
            "ExplicitGCInvokesConcurrent");

    private final HotSpotDiagnosticMXBean jvm;
    private final HeapTarget target;

    private MemoryTrimmer(HotSpotDiagnosticMXBean jvm) {
        this.jvm = jvm;
        this.target = new HeapTarget(
                number("MinHeapSize"), number("InitialHeapSize"), number("MaxHeapSize"), number("GCTimeRatio"));
    }

    static void start() {
        Thread thread = new Thread(MemoryTrimmer::run, "memory-trimmer");
        thread.setDaemon(true);
        thread.start();
    }

    private static void run() {
        try {
            Thread.sleep(INTERVAL.toMillis());
            HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            new MemoryTrimmer(jvm).trimForEver();
        } catch (InterruptedException | RuntimeException | LinkageError e) {
            LOG.debug("This JVM's memory cannot be trimmed", e);
        }
    }

    private void trimForEver() throws InterruptedException {
        boolean sizesHeap = jvm.getVMOption("UseG1GC").getValue().equals("true")
                && SIZING_OPTIONS.stream().noneMatch(this::isSetByUser);
        boolean trimsNative = true;
        long nextShrinkNanos = System.nanoTime();
        while (true) {
            trimsNative = trimsNative && trimNativeHeap();
            long pausedBefore = pausedMillis();
            Thread.sleep(INTERVAL.toMillis());
            long began = System.nanoTime();
            if (sizesHeap
                    && began - nextShrinkNanos >= 0
                    && shrinkHeap((double) (pausedMillis() - pausedBefore) / INTERVAL.toMillis())) {
                nextShrinkNanos = began + REST_PER_PAUSE * (System.nanoTime() - began);
            }
        }
    }

    private boolean shrinkHeap(double pausedShare) {
        long used = usedAfterCollection() + PARTLY_USED_REGIONS * number("G1HeapRegionSize");
        OptionalLong bytes = target.shrunkBytes(Runtime.getRuntime().totalMemory(), used, pausedShare);
        if (bytes.isEmpty()) {
            return false;
        }
        collectDownTo(bytes.getAsLong(), used);
        if (Runtime.getRuntime().totalMemory() > bytes.getAsLong() * TOLERATED_EXCESS) {
            // More regions were in use than estimated, by at least that factor.
            collectDownTo(bytes.getAsLong(), used * Runtime.getRuntime().totalMemory() / bytes.getAsLong());
        }
        return true;
    }

    /** A full collection leaves the heap with at most MaxHeapFreeRatio free, and a running JVM lets that option be set. */
    private void collectDownTo(long heapBytes, long usedBytes) {
        String usual = jvm.getVMOption(MAX_FREE).getValue();
        jvm.setVMOption(MAX_FREE, Long.toString(Math.max(number(MIN_FREE), 100 - 100 * usedBytes / heapBytes)));
        System.gc();
        jvm.setVMOption(MAX_FREE, usual);
    }

    /** Returns false if this JVM lacks the command. */
    private static boolean trimNativeHeap() {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
            return true;
        } catch (JMException e) {
            LOG.debug("This JVM cannot trim the C library's heap", e);
            return false;
        }
    }

    /** Between collections, nearly all growth is in eden. */
    private static long usedAfterCollection() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool ->
                        pool.getType() == MemoryType.HEAP && !pool.getName().contains("Eden"))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }

    private static long pausedMillis() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
    }

    private boolean isSetByUser(String option) {
        VMOption.Origin origin = jvm.getVMOption(option).getOrigin();
        return origin != VMOption.Origin.DEFAULT && origin != VMOption.Origin.ERGONOMIC;
    }

    private long number(String option) {
        return Long.parseLong(jvm.getVMOption(option).getValue());
    }
}
