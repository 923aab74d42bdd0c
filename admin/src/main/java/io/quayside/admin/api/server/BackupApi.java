package io.quayside.admin.api.server;

import static io.quayside.admin.http.ApiRoutes.Flag.EXPORTS_SECRETS;

import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Backup;
import io.quayside.core.Broker;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Serves a ZIP file of the data directory as it was at one moment. The server keeps running meanwhile. */
public record BackupApi(Broker broker) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/backup", ApiRole.ADMINISTRATOR, call -> backup(), EXPORTS_SECRETS);
    }

    private ApiResponse backup() throws IOException {
        Backup backup = broker.backup();
        return ApiResponse.of("application/zip", out -> write(backup, out))
                .with("Content-Disposition", "attachment; filename=quayside-backup.zip")
                .with("X-Backup-Bytes", Long.toString(backup.bytes()));
    }

    /** Does not compress, which would take a core from the server. */
    private static void write(Backup backup, OutputStream out) throws IOException {
        try (backup;
                ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (String name : backup.names()) {
                zip.putNextEntry(new ZipEntry(name));
                backup.copy(name, zip);
            }
        }
    }
}
