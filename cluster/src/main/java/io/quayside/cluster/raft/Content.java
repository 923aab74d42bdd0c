package io.quayside.cluster.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** What a group replicates. Only {@link #halt} and {@link #resign} may be called while another of these runs. */
public interface Content {
    /** Forgets all, and starts again from a snapshot's files, which it must not change; or from nothing. */
    void restore(Optional<Path> snapshot) throws IOException;

    /** Takes the next committed parcel. */
    void apply(byte[] parcel, Mark mark) throws IOException;

    /** All that was ever committed has been applied, and nothing else will be until this node's own parcels are. */
    void lead(Lead lead) throws IOException;

    /** The lead is over. It must not wait. */
    void halt();

    /** Stops what {@link #lead} began, if that is running. Unless it has been halted, it gets its last parcels committed first. */
    void resign(String reason) throws IOException;

    /** Lets go of its files, until it is restored. */
    void close() throws IOException;
}
