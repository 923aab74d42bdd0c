package io.quayside.gateway;

import io.quayside.bridge.migration.aws.ScratchServer;
import java.io.IOException;

/** Starts the server on which a migration from AWS tries out the account's settings. */
public final class ScratchServers {
    private ScratchServers() {}

    public static ScratchServer start(String accountId) throws IOException {
        Quayside server = Quayside.builder()
                .inMemory()
                .accountId(accountId)
                .encryptedVolume()
                .start();
        server.keepAuditOutOfLog();
        return new ScratchServer(server.httpUrl(), server.adminUrl(), server);
    }
}
