package io.quayside.cluster.control;

import io.quayside.cluster.metadata.ClusterMetadata;
import io.quayside.cluster.metadata.MetadataStore;
import io.quayside.cluster.vhost.ReplicatedVhost;
import io.quayside.core.DataDirectory;
import io.quayside.core.access.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * The vhosts that a cluster's first member brings from its time as a standalone server. Each vhost's old directory
 * stays until the vhost is on a quorum.
 */
public record SeedVhosts(DataDirectory directory, MetadataStore metadataStore) {
    Optional<Path> prepare(UUID group) throws IOException {
        Optional<Catalog.Account> account = stored(group);
        if (account.isPresent()) {
            ReplicatedVhost.seal(
                    directory.vhost(account.get()),
                    directory.encryptionOf(account.get()),
                    account.get().vhost());
        }
        return account.map(directory::vhost);
    }

    void discard(UUID group) throws IOException {
        Optional<Catalog.Account> account = stored(group);
        if (account.isPresent()) {
            directory.moveToTrash(account.get());
            directory.emptyTrash();
        }
    }

    private Optional<Catalog.Account> stored(UUID group) {
        ClusterMetadata metadata = metadataStore.get();
        return metadata.vhostOf(group)
                .map(metadata.data().catalog().accounts()::get)
                .filter(account -> Files.exists(directory.vhost(account)));
    }
}
