package io.quayside.bench.load;

import java.io.IOException;

/** Traffic that runs until it is closed. */
public interface Load extends AutoCloseable {
    /** What reached consumers in one stretch of time, and how long after it was sent. */
    record Window(long messages, double seconds, double medianMillis, double p99Millis) {}

    Window watch(int seconds) throws IOException, InterruptedException;

    @Override
    void close();
}
