package io.quayside.bridge.migration.aws;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;

/**
 * An empty in-memory server on loopback, in the process that runs the step. Its user is guest, and it accepts encryption
 * settings. The gateway module can start one, and depends on this module.
 */
public record ScratchServer(URI awsUrl, URI managementUrl, Closeable server) implements Closeable {
    public interface Starter {
        ScratchServer start(String accountId) throws IOException;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
