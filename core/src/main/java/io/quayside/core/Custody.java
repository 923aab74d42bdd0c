package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.vhost.VhostHandle;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** Who keeps a server's data and decides where its writers run: the server alone, or a cluster. */
public interface Custody extends Documents, Closeable {
    interface Opener {
        /** By its return, {@code hosting} has been given the catalog. */
        Custody open(Hosting hosting) throws IOException;
    }

    byte[] secret();

    String id();

    /** Stores the result, and makes and deletes vhosts to match it. {@code change} may be applied more than once. */
    void change(UnaryOperator<Catalog> change) throws IOException;

    Optional<VhostHandle> reach(String vhost);

    /** Runs it on the server that has the vhost's writer. */
    <R> R runAt(String vhost, Errands.Errand<R> errand) throws IOException;

    /** What a data directory holds beside its vhosts, with the catalog last. The caller must close them. */
    List<StoredFile> serverFiles() throws IOException;

    /** Nothing if nothing is stored. */
    OptionalLong freeBytes() throws IOException;

    Optional<Membership> membership();
}
