package io.quayside.bridge.management;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The body of an answer, limited in size and in time. The timeout of Java's HTTP client ends with the headers. */
final class MeteredAnswer extends InputStream {
    private final InputStream body;
    private final ReadMeter meter;
    private final CompletableFuture<Boolean> isLate;
    private long bytes;

    @SuppressWarnings("FutureReturnValueIgnored") // The reader learns of the timeout from its next read.
    MeteredAnswer(InputStream body, ReadMeter meter, Duration timeout) {
        this.body = body;
        this.meter = meter;
        this.isLate =
                new CompletableFuture<Boolean>().completeOnTimeout(true, timeout.toMillis(), TimeUnit.MILLISECONDS);
        isLate.thenRun(this::closeBody);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count;
        try {
            count = body.read(into, offset, length);
        } catch (IOException e) {
            requireInTime();
            throw e;
        }
        requireInTime();
        bytes += Math.max(0, count);
        meter.onRead(bytes);
        return count;
    }

    private void requireInTime() throws HttpTimeoutException {
        if (isLate.getNow(false)) {
            throw new HttpTimeoutException("the answer did not end in time");
        }
    }

    @Override
    public void close() {
        isLate.complete(false);
    }

    private void closeBody() {
        try {
            body.close();
        } catch (IOException ignored) {
            // Nothing more is wanted from the connection.
        }
    }
}
