package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.CatalogCodec;
import io.quayside.core.access.Permission;
import io.quayside.core.access.User;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.engine.VhostSalvage;
import io.quayside.core.message.MessageReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks every byte of a stopped server's data directory, and can copy the sound data into a new directory. */
public final class DataDirectoryCheck {
    private final Path root;
    private final Encryption encryption;
    private final MessageReader reader;
    private final Consumer<String> damage;
    private final Consumer<String> losses;

    /**
     * @param encryption must have the keys of the directory. A salvage is written with its main key
     * @param damage told of each damaged place
     * @param losses told of everything that the damage has destroyed
     */
    public DataDirectoryCheck(
            Path root, Encryption encryption, MessageReader reader, Consumer<String> damage, Consumer<String> losses) {
        this.root = root;
        this.encryption = encryption;
        this.reader = reader;
        this.damage = damage;
        this.losses = losses;
    }

    /** @param salvage a new or empty directory, or null only to check */
    public void run(@Nullable Path salvage) throws IOException {
        if (Files.notExists(root)) {
            throw new NoSuchFileException(root.toString());
        }
        try (DataDirectory old = DataDirectory.lock(root, encryption);
                DataDirectory fresh = salvage == null ? null : DataDirectory.lock(salvage, encryption)) {
            if (Files.exists(old.clusterMetadata())) {
                throw new IOException(
                        root
                                + " belongs to a cluster. If its node will not start, empty it, and the others send it all again");
            } else if (!old.hasServerData()) {
                throw new IOException(root + " is not a data directory");
            }
            ServerData data = serverData(old);
            for (Catalog.Account account : data.catalog().accounts().values()) {
                VhostSalvage vhost = new VhostSalvage(
                        old.vhost(account),
                        old.encryptionOf(account),
                        reader,
                        damage,
                        loss -> losses.accept("vhost '" + account.vhost() + "': " + loss));
                if (fresh != null) {
                    vhost.writeTo(fresh.vhost(account));
                }
            }
            if (fresh != null) {
                fresh.store(data);
            }
        }
    }

    private ServerData serverData(DataDirectory old) throws IOException {
        ServerData data = ServerData.fresh("");
        Optional<Catalog> catalog = read(
                        old,
                        root.resolve(DataDirectory.CATALOG),
                        "users and permissions are lost, but for guest, and vhosts are named by their account ids")
                .map(CatalogCodec::decode);
        byte[] secret = read(
                        old,
                        root.resolve(DataDirectory.SECRET),
                        "receipt handles and console logins are no longer valid")
                .orElse(data.secret());
        data = new ServerData("", secret, catalog.isPresent() ? catalog.get() : standInCatalog(old), Map.of());
        for (Path file : Directories.finishedFilesIn(root.resolve(DataDirectory.DOCUMENTS))) {
            String name = String.valueOf(file.getFileName());
            Optional<byte[]> content = read(old, file, "the document '" + name + "' is lost");
            data = content.isPresent() ? data.withDocument(name, content.get()) : data;
        }
        return data;
    }

    private static Catalog standInCatalog(DataDirectory old) throws IOException {
        Catalog initial = Catalog.initial();
        List<String> ids = old.accountIds().stream()
                .filter(id -> initial.accounts().values().stream()
                        .noneMatch(account -> account.id().equals(id)))
                .toList();
        return initial.with(
                ids.stream().map(id -> new Catalog.Account(id, id)).toList(),
                List.of(),
                ids.stream().map(id -> Permission.everything(User.GUEST, id)).toList());
    }

    private Optional<byte[]> read(DataDirectory old, Path file, String cost) throws IOException {
        try {
            return Optional.of(AtomicFile.read(file, old.encryption()));
        } catch (DamageException | NoSuchFileException e) {
            damage.accept(e instanceof DamageException ? String.valueOf(e.getMessage()) : file + " is missing");
            losses.accept(cost);
            return Optional.empty();
        }
    }
}
