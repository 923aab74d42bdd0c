package io.quayside.net;

import io.quayside.core.report.Figure;
import io.quayside.core.report.RateSampler;

/**
 * What has crossed one client's socket, with TLS's overhead.
 *
 * @param unsentBytes the output that waits for the client to read
 */
public record SocketTraffic(Figure bytesRead, Figure bytesWritten, long reads, long writes, long unsentBytes) {
    /** Only the connection's event loop counts. Any thread may read. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
    static final class Counter {
        private final RateSampler readRate = new RateSampler();
        private final RateSampler writeRate = new RateSampler();
        private volatile long bytesRead;
        private volatile long bytesWritten;
        private volatile long reads;
        private volatile long writes;

        void countRead(int bytes) {
            bytesRead += bytes;
            reads++;
        }

        void countWrite(int bytes) {
            bytesWritten += bytes;
            writes++;
        }

        synchronized SocketTraffic read(long unsentBytes, long now) {
            return new SocketTraffic(
                    readRate.read(bytesRead, now), writeRate.read(bytesWritten, now), reads, writes, unsentBytes);
        }
    }
}
