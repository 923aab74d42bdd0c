package io.quayside.core.journal;

import io.quayside.core.disk.SegmentLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Files that together are a vhost's directory as it was at one moment. */
public final class Snapshot implements Closeable {
    private final List<StoredFile> files = new ArrayList<>();

    /** No checkpoint may be written, and no log swept, meanwhile. */
    static Snapshot of(Path directory, Logs logs, Logs.Cut cut) throws IOException {
        Snapshot snapshot = new Snapshot();
        try {
            snapshot.add(StoredFile.open("checkpoint", directory.resolve("checkpoint")));
            snapshot.addAll("pages", logs.overflow().pages().lendFilesBefore(cut.pages()));
            snapshot.addAll("journal", logs.journal().lendFilesBefore(cut.journal()));
            // A journal ends with an open segment, and the header of the next one is such a segment with nothing in it.
            Path next = logs.journal().file(cut.journal());
            StoredFile tail = StoredFile.open("journal/" + next.getFileName(), next);
            snapshot.add(new StoredFile(tail.name(), tail.content(), SegmentLog.EMPTY_BYTES));
            return snapshot;
        } catch (IOException e) {
            snapshot.close();
            throw e;
        }
    }

    private void add(StoredFile file) {
        files.add(file);
    }

    public List<StoredFile> files() {
        return List.copyOf(files);
    }

    @Override
    public void close() throws IOException {
        for (StoredFile file : files) {
            file.close();
        }
    }

    private void addAll(String log, List<Path> segments) throws IOException {
        for (Path segment : segments) {
            add(StoredFile.open(log + "/" + segment.getFileName(), segment));
        }
    }
}
