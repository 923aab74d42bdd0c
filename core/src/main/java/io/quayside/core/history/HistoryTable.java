package io.quayside.core.history;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records by key, which never change. */
interface HistoryTable {
    HistoryTable EMPTY = new InMemory(Map.of());

    byte @Nullable [] get(long key) throws IOException;

    long bytes();

    void delete() throws IOException;

    final class InMemory implements HistoryTable {
        private static final int BYTES_PER_RECORD = 96;

        private final Map<Long, byte[]> records;
        private final long bytes;

        InMemory(Map<Long, byte[]> records) {
            this.records = records;
            this.bytes = records.values().stream()
                    .mapToLong(value -> BYTES_PER_RECORD + value.length)
                    .sum();
        }

        @Override
        public byte @Nullable [] get(long key) {
            return records.get(key);
        }

        @Override
        public long bytes() {
            return bytes;
        }

        @Override
        public void delete() {}
    }
}
