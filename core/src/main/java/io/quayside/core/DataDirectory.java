package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.CatalogCodec;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.DirectoryEncryption;
import io.quayside.core.disk.DiskReserve;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import io.quayside.core.history.HistoryStore;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.journal.VhostConversion;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The directory that a server stores everything in, locked against a second server. */
public final class DataDirectory implements Closeable {
    private static final String TRASH = "deleted";
    static final String CATALOG = "catalog";
    static final String SECRET = "secret";
    static final String DOCUMENTS = "documents";
    private static final String RESERVE = "reserve";
    private static final String VHOSTS = "vhosts";
    private static final String HISTORY = "history";
    private static final String LOCK = "lock";
    private static final String CLUSTER = "cluster";
    private static final String REGISTER = "register";

    private final Path root;
    private final FileChannel lock;

    private final DiskReserve reserve;
    private final DirectoryEncryption keys;

    private DataDirectory(Path root, FileChannel lock, Encryption encryption) throws IOException {
        this.keys = findKeys(root, encryption);
        this.root = root;
        this.lock = lock;

        this.reserve = DiskReserve.in(root.resolve(RESERVE), Files.getFileStore(root)::getUsableSpace);
    }

    /**
     * The files keep their present key until {@link #convert}.
     *
     * @throws IOException without a change to the directory, if it needs a key that {@code encryption} lacks
     */
    public static DataDirectory lock(Path root, Encryption encryption) throws IOException {
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw new IOException("the data directory " + root + " is a file");
        }
        Directories.create(root);
        if (Files.notExists(root.resolve(LOCK))) {
            // A wrong key must not even add the lock file to a backup.
            findKeys(root, encryption);
        }
        FileChannel channel = FileChannel.open(root.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!tryLock(channel)) {
            channel.close();
            throw new IOException("the data directory " + root + " is in use by another server");
        }
        try {
            DataDirectory locked = new DataDirectory(root, channel, encryption);
            locked.emptyTrash();
            return locked;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** A vhost's checkpoint shows the key if the server's own files are lost. */
    private static DirectoryEncryption findKeys(Path root, Encryption encryption) throws IOException {
        List<Path> samples = new ArrayList<>(List.of(
                root.resolve(CATALOG),
                root.resolve(SECRET),
                root.resolve(CLUSTER).resolve(REGISTER)));
        if (FileConversion.keyOf(root.resolve(CATALOG)).isEmpty()) {
            vhostDirectories(root).forEach(vhost -> samples.add(vhost.resolve("checkpoint")));
        }
        return DirectoryEncryption.of(root, samples, encryption);
    }

    private static List<Path> vhostDirectories(Path root) throws IOException {
        return Directories.finishedFilesIn(root.resolve(VHOSTS)).stream()
                .filter(Files::isDirectory)
                .toList();
    }

    /** For the files that belong to no vhost. */
    public Encryption encryption() {
        return keys.encryption();
    }

    public Encryption encryptionOf(Catalog.Account account) {
        return encryption().ofVhost(account.id());
    }

    /** True if some files do not have the key that this directory was locked with. */
    public boolean needsConversion() {
        return keys.needsConversion();
    }

    /**
     * Gives every file the key that this directory was locked with. Call it before anything is written.
     *
     * @param clusterFiles the steps for the files in {@link #cluster}
     */
    public void convert(DirectoryEncryption.Plan clusterFiles) throws IOException {
        if (needsConversion()) {
            keys.convert(
                    () -> conversionSteps(clusterFiles),
                    List.of(root.resolve(DOCUMENTS), root.resolve(VHOSTS), root.resolve(HISTORY), cluster()));
        }
    }

    private List<ConversionStep> conversionSteps(DirectoryEncryption.Plan clusterFiles) throws IOException {
        List<ConversionStep> steps = new ArrayList<>(clusterFiles.steps());
        for (Path vhost : vhostDirectories(root)) {
            steps.addAll(VhostConversion.steps(vhost, encryption().ofVhost(String.valueOf(vhost.getFileName()))));
        }
        Directories.draftsUnder(root.resolve(DOCUMENTS)).forEach(draft -> steps.add(ConversionStep.deleting(draft)));
        // The history is not worth a longer conversion.
        if (Files.exists(root.resolve(HISTORY))) {
            Directories.filesUnder(root.resolve(HISTORY)).forEach(file -> steps.add(ConversionStep.deleting(file)));
        }
        List<Path> files = new ArrayList<>(Directories.finishedFilesIn(root.resolve(DOCUMENTS)));
        files.addAll(List.of(root.resolve(SECRET), root.resolve(CATALOG)));
        for (Path file : files) {
            steps.addAll(AtomicFile.conversionSteps(file, encryption()));
        }
        return steps;
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    public HistoryStore history() {
        return HistoryStore.in(root.resolve(HISTORY), encryption());
    }

    public Path root() {
        return root;
    }

    /** The directory in which a cluster's node keeps all its data. */
    public Path cluster() {
        return root.resolve(CLUSTER);
    }

    /** The file exists from the moment that the node has joined a cluster. */
    public Path clusterMetadata() {
        return cluster().resolve(REGISTER);
    }

    /** True if a standalone server has stored anything here. */
    public boolean hasServerData() {
        return Files.exists(root.resolve(CATALOG)) || Files.exists(root.resolve(VHOSTS));
    }

    /** The stored data, or else the data of a new server with the catalog {@code initial}. */
    public ServerData serverData(Catalog initial) throws IOException {
        String place = root.toRealPath().toString();
        if (!hasServerData()) {
            return ServerData.fresh(place).with(initial);
        } else if (Files.notExists(root.resolve(CATALOG))) {
            throw new IOException(root.resolve(CATALOG) + " is missing");
        }
        Catalog catalog = CatalogCodec.decode(AtomicFile.read(root.resolve(CATALOG), encryption()));
        if (Files.notExists(root.resolve(SECRET))) {
            AtomicFile.write(
                    root.resolve(SECRET), encryption(), ServerData.fresh(place).secret());
        }
        byte[] secret = AtomicFile.read(root.resolve(SECRET), encryption());
        Map<String, byte[]> documents = new TreeMap<>();
        for (Path file : Directories.finishedFilesIn(root.resolve(DOCUMENTS))) {
            documents.put(String.valueOf(file.getFileName()), AtomicFile.read(file, encryption()));
        }
        return new ServerData(ServerData.idOf(secret, place), secret, catalog, documents);
    }

    /** The catalog is written last, because its presence marks the directory as a server's. */
    public void store(ServerData data) throws IOException {
        for (Map.Entry<String, byte[]> document : data.documents().entrySet()) {
            storeDocument(document.getKey(), document.getValue());
        }
        AtomicFile.write(root.resolve(SECRET), encryption(), data.secret());
        store(data.catalog());
    }

    void store(Catalog catalog) throws IOException {
        AtomicFile.write(
                root.resolve(CATALOG), encryption(), CatalogCodec.encode(catalog), reserve.retrier(() -> false));
    }

    void storeDocument(String name, byte[] content) throws IOException {
        AtomicFile.write(
                Directories.create(root.resolve(DOCUMENTS)).resolve(name),
                encryption(),
                content,
                reserve.retrier(() -> false));
    }

    /** The files that {@link #store} wrote, in the same order. */
    public List<StoredFile> openServerFiles() throws IOException {
        List<StoredFile> files = new ArrayList<>();
        for (Path document : Directories.finishedFilesIn(root.resolve(DOCUMENTS))) {
            files.add(StoredFile.open(DOCUMENTS + "/" + document.getFileName(), document));
        }
        files.add(StoredFile.open(SECRET, root.resolve(SECRET)));
        files.add(StoredFile.open(CATALOG, root.resolve(CATALOG)));
        return files;
    }

    /** For when a cluster has taken over this standalone server's data. */
    public void deleteServerFiles() throws IOException {
        for (String name : List.of(CATALOG, SECRET, DOCUMENTS, RESERVE)) {
            Directories.deleteTree(root.resolve(name));
        }
    }

    List<String> accountIds() throws IOException {
        return Directories.finishedFilesIn(root.resolve(VHOSTS)).stream()
                .map(each -> String.valueOf(each.getFileName()))
                .toList();
    }

    public Path vhost(Catalog.Account account) {
        return root.resolve(VHOSTS).resolve(account.id());
    }

    /** One atomic move, so that a new vhost of the same name can never find a part of the old one. */
    public void moveToTrash(Catalog.Account account) throws IOException {
        emptyTrash();
        Files.move(vhost(account), root.resolve(TRASH), StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(root.resolve(VHOSTS));
    }

    public void emptyTrash() throws IOException {
        Directories.deleteTree(root.resolve(TRASH));
    }

    /** The disk space that is kept back for when the disk is full. */
    public DiskReserve reserve() {
        return reserve;
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
