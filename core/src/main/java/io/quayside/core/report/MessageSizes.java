package io.quayside.core.report;

import java.util.List;
import java.util.stream.LongStream;

/**
 * A histogram of the sizes of published bodies.
 *
 * @param counts the messages in each bucket of {@link #BOUNDS}, and then the larger ones
 */
public record MessageSizes(List<Long> counts, long totalBytes) {
    /** The largest size in each bucket. These are RabbitMQ's, which its dashboard asks for. */
    public static final List<Integer> BOUNDS =
            List.of(100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 50_000_000, 100_000_000);

    /** Not thread-safe. */
    public static final class Counter {
        private final long[] counts = new long[BOUNDS.size() + 1];
        private long totalBytes;

        public void count(int bytes) {
            int bucket = 0;
            while (bucket < BOUNDS.size() && bytes > BOUNDS.get(bucket)) {
                bucket++;
            }
            counts[bucket]++;
            totalBytes += bytes;
        }

        public MessageSizes read() {
            return new MessageSizes(LongStream.of(counts).boxed().toList(), totalBytes);
        }
    }
}
