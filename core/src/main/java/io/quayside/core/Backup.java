package io.quayside.core;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.quayside.core.journal.StoredFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The files of a data directory in which each vhost is as it was at one moment. The catalog comes last. */
public final class Backup implements Closeable {
    private final Map<String, StoredFile> files = new LinkedHashMap<>();

    /** They are read first and listed last. */
    private final List<String> serverFileNames;

    Backup(List<StoredFile> serverFiles) {
        serverFileNames = serverFiles.stream().map(StoredFile::name).toList();
        serverFiles.forEach(this::add);
    }

    void add(StoredFile file) {
        files.put(file.name(), file);
    }

    /** Relative to the directory, with slashes. */
    public List<String> names() {
        return Stream.concat(files.keySet().stream().filter(not(serverFileNames::contains)), serverFileNames.stream())
                .toList();
    }

    public long bytes() {
        return files.values().stream().mapToLong(StoredFile::bytes).sum();
    }

    /** Once for each name. The disk space of a file that the server has since deleted is then free. */
    public void copy(String name, OutputStream out) throws IOException {
        try (StoredFile file = requireNonNull(files.get(name))) {
            file.copyTo(out);
        }
    }

    @Override
    public void close() throws IOException {
        for (StoredFile file : files.values()) {
            file.close();
        }
    }
}
