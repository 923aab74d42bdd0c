package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.CatalogFile;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.WholeFile;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.JournalThreads;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.report.Stopwatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** The directory that a server stores everything in, locked against a second server. */
final class DataDirectory implements Closeable {
    private static final String BIN = "deleted";

    private final Path root;
    private final FileChannel lock;

    private DataDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static DataDirectory lock(Path root) throws IOException {
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw new IOException("the data directory " + root + " is a file");
        }
        Directories.create(root);
        FileChannel channel =
                FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!tryLock(channel)) {
            channel.close();
            throw new IOException("the data directory " + root + " is in use by another server");
        }
        DataDirectory locked = new DataDirectory(root, channel);
        locked.emptyBin();
        return locked;
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    Catalog catalog() throws IOException {
        Path file = root.resolve("catalog");
        if (Files.notExists(file)) {
            if (Files.exists(root.resolve("vhosts"))) {
                throw new IOException(file + " is missing");
            }
            store(Catalog.initial());
        }
        return CatalogFile.read(file);
    }

    /** Made at the first start. */
    byte[] secret() throws IOException {
        Path file = root.resolve("secret");
        if (Files.notExists(file)) {
            WholeFile.write(file, Broker.newSecret());
        }
        return WholeFile.read(file);
    }

    void store(Catalog catalog) throws IOException {
        CatalogFile.write(root.resolve("catalog"), catalog);
    }

    Journal journal(Catalog.Account account, Stopwatch syncs) throws IOException {
        Path directory = Directories.create(root.resolve("vhosts").resolve(account.id()));
        FileStore store = Files.getFileStore(directory);
        return new FileJournal(
                directory,
                JournalSizes.DEFAULT,
                JournalThreads.start("journal-" + account.vhost()),
                store::getUsableSpace,
                syncs);
    }

    /** In one step, so that a vhost which is made again under the same name can never find a part of it. */
    void moveToBin(Catalog.Account account) throws IOException {
        emptyBin();
        Path vhosts = root.resolve("vhosts");
        Files.move(vhosts.resolve(account.id()), root.resolve(BIN), StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(vhosts);
    }

    void emptyBin() throws IOException {
        if (Files.exists(root.resolve(BIN))) {
            Directories.deleteTree(root.resolve(BIN));
        }
    }

    StoredFile open(String name) throws IOException {
        return StoredFile.open(name, root.resolve(name));
    }

    long freeBytes() throws IOException {
        return Files.getFileStore(root).getUsableSpace();
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
