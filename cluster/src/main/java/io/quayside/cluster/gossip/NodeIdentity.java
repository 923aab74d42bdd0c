package io.quayside.cluster.gossip;

import io.quayside.core.DataDirectory;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * The node that a data directory belongs to.
 *
 * @param diskId created with the directory, so a node that has been wiped has a new one
 */
public record NodeIdentity(String node, String diskId) {
    public static NodeIdentity of(DataDirectory directory, String node) throws IOException {
        Directories.create(directory.cluster());
        Path file = fileIn(directory);
        if (Files.notExists(directory.clusterMetadata())) {
            AtomicFile.write(
                    file,
                    directory.encryption(),
                    new Encoder().text(node).text(UUID.randomUUID().toString()).toArray());
        }
        Decoder in = new Decoder(AtomicFile.read(file, directory.encryption()));
        NodeIdentity stored = new NodeIdentity(in.text(), in.text());
        if (!stored.node.equals(node)) {
            throw new IOException(
                    "the data directory " + directory.root() + " belongs to node " + stored.node + ", not " + node);
        }
        return stored;
    }

    public static Path fileIn(DataDirectory directory) {
        return directory.cluster().resolve("identity");
    }
}
