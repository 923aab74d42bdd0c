package io.quayside.core.queue;

import io.quayside.core.journal.Batch;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The messages of one vhost that are in memory, by id. The oldest are evicted first. */
public final class BodyCache {
    private final Tier onDisk = new Tier();

    /** Transient messages that have no copy on disk. They are in id order, which the spill log requires. */
    private final Tier memoryOnly = new Tier();

    private long spareLimit = Long.MAX_VALUE;

    private static final class Tier {
        final Map<Long, CachedBody> bodies = new LinkedHashMap<>();
        long bytes;

        void put(long id, CachedBody body) {
            if (bodies.putIfAbsent(id, body) == null) {
                bytes += body.heapBytes();
            }
        }

        boolean release(Long id) {
            CachedBody body = bodies.get(id);
            if (body != null && --body.references == 0) {
                bodies.remove(id);
                bytes -= body.heapBytes();
            }
            return body != null;
        }

        void shrinkTo(long limit, BiConsumer<Long, Message> leaving) {
            Iterator<Map.Entry<Long, CachedBody>> oldest = bodies.entrySet().iterator();
            while (bytes > limit) {
                Map.Entry<Long, CachedBody> next = oldest.next();
                leaving.accept(next.getKey(), next.getValue().message());
                bytes -= next.getValue().heapBytes();
                oldest.remove();
            }
        }
    }

    public void addNew(long id, Message message, boolean journaled, long position, int queues) {
        (journaled ? onDisk : memoryOnly).put(id, new CachedBody(message, position, queues));
    }

    /** True while a stored body that is not needed soon would push no other out. A backlog would otherwise churn the whole cache. */
    public boolean hasSpareRoom() {
        return onDisk.bytes < spareLimit;
    }

    public void addRead(long id, Message message) {
        onDisk.put(id, new CachedBody(message, 0, 1));
    }

    public @Nullable CachedBody get(Long id) {
        CachedBody body = onDisk.bodies.get(id);
        return body != null ? body : memoryOnly.bodies.get(id);
    }

    void release(Long id) {
        if (!onDisk.release(id)) {
            memoryOnly.release(id);
        }
    }

    void releaseIfOnDisk(Long id) {
        onDisk.release(id);
    }

    void shrink(MemoryAccount cached, MemoryAccount unstored, Batch overflow) {
        long allowance = cached.allowance();
        spareLimit = allowance / 2;
        onDisk.shrinkTo(allowance, (id, message) -> {});
        memoryOnly.shrinkTo(unstored.allowance(), overflow::spill);
        cached.set(onDisk.bytes);
        unstored.set(memoryOnly.bytes);
    }

    long bytes() {
        return onDisk.bytes + memoryOnly.bytes;
    }
}
