package io.quayside.bench.load;

import io.quayside.bench.brokers.BrokerProcess;
import java.io.IOException;

/** Traffic that runs until it is closed. */
public interface Load extends AutoCloseable {
    /** How many messages reached consumers in one stretch of time, and their latency. */
    record Window(long messages, double seconds, double medianMillis, double p99Millis) {}

    Window watch(int seconds) throws IOException, InterruptedException;

    /** The user and system time so far of the process that makes the traffic. */
    default double cpuSeconds() {
        return BrokerProcess.cpuSecondsOf(ProcessHandle.current());
    }

    @Override
    void close();
}
