package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.api.Vhost;
import io.quayside.core.disk.KeyId;
import io.quayside.core.history.HistoryStore;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.rpc.RpcRequest;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** Keeps a server's data and decides where its writers run. It is either a standalone server or a cluster. */
public interface BrokerBackend extends DocumentStore, Closeable {
    interface Opener {
        /** Must give {@code host} the catalog before it returns. */
        BrokerBackend open(VhostHost host) throws IOException;
    }

    byte[] secret();

    String id();

    /**
     * Stores the changed catalog, and creates and deletes vhosts to match. {@code change} may be applied more than
     * once.
     */
    void change(UnaryOperator<Catalog> change) throws IOException;

    Optional<Vhost> findVhost(String vhost);

    /** The vhost's files as they are now. The caller must close the snapshot. */
    Snapshot snapshot(String vhost) throws IOException;

    /** Runs the request on the server that has the vhost's writer. */
    <R> R callLeader(String vhost, RpcRequest<R> request) throws IOException;

    /** The files of a data directory that belong to no vhost, with the catalog last. The caller must close them. */
    List<StoredFile> serverFiles() throws IOException;

    /** Empty for a server that runs in memory. */
    OptionalLong freeBytes() throws IOException;

    /** The key that this node's stored data is encrypted with. */
    KeyId encryptionKey();

    /** Where this node stores its history. Empty for a server that runs in memory. */
    Optional<HistoryStore> historyStore();

    Optional<ClusterAdmin> cluster();
}
