package io.quayside.core.journal;

import io.quayside.core.disk.SegmentLog;
import java.io.Closeable;
import java.io.IOException;

/** A vhost's three logs: the journal itself, stored pages, and transient messages that left memory. */
record Logs(SegmentLog journal, Overflow overflow) implements Closeable {
    /** The first segment of each log that was written after a checkpoint. */
    record Cut(long journal, long pages, long spill) {
        static final Cut START = new Cut(1, 1, 1);
    }

    Cut roll() throws IOException {
        return new Cut(journal.roll(), overflow.pages().roll(), overflow.spill().roll());
    }

    @Override
    public void close() throws IOException {
        journal.close();
        overflow.close();
    }
}
