package io.quayside.core.queue;

import io.quayside.core.journal.Batch;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The messages that are in memory, by id. The oldest leave first. */
public final class Bodies {
    private final Shelf onDisk = new Shelf();

    /** In the order of their ids, as the log that they spill to needs. */
    private final Shelf onlyHere = new Shelf();

    private static final class Shelf {
        final Map<Long, Body> bodies = new LinkedHashMap<>();
        long bytes;

        void put(long id, Body body) {
            if (bodies.putIfAbsent(id, body) == null) {
                bytes += body.heapBytes();
            }
        }

        boolean release(Long id) {
            Body body = bodies.get(id);
            if (body != null && --body.references == 0) {
                bodies.remove(id);
                bytes -= body.heapBytes();
            }
            return body != null;
        }

        void shrinkTo(long limit, BiConsumer<Long, Message> leaving) {
            Iterator<Map.Entry<Long, Body>> oldest = bodies.entrySet().iterator();
            while (bytes > limit) {
                Map.Entry<Long, Body> next = oldest.next();
                leaving.accept(next.getKey(), next.getValue().message());
                bytes -= next.getValue().heapBytes();
                oldest.remove();
            }
        }
    }

    public void addNew(long id, Message message, boolean journaled, long position, int queues) {
        (journaled ? onDisk : onlyHere).put(id, new Body(message, position, queues));
    }

    public void addRead(long id, Message message) {
        onDisk.put(id, new Body(message, 0, 1));
    }

    public @Nullable Body get(Long id) {
        Body body = onDisk.bodies.get(id);
        return body != null ? body : onlyHere.bodies.get(id);
    }

    void release(Long id) {
        if (!onDisk.release(id)) {
            onlyHere.release(id);
        }
    }

    void shrink(MemoryAccount cached, MemoryAccount unstored, Batch overflow) {
        onDisk.shrinkTo(cached.allowance(), (id, message) -> {});
        onlyHere.shrinkTo(unstored.allowance(), overflow::spill);
        cached.set(onDisk.bytes);
        unstored.set(onlyHere.bytes);
    }

    long bytes() {
        return onDisk.bytes + onlyHere.bytes;
    }
}
