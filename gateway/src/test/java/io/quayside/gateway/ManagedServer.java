package io.quayside.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.disk.Encryption;
import io.quayside.identity.IdentitySettings;
import io.quayside.net.TrustedProxies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server in this JVM, and calls to its management API. */
record ManagedServer(Quayside server) implements AutoCloseable {
    /** Every user's password. It is the only password whose hash is quick to make. */
    static final String PASSWORD = "guest";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /**
     * @param directory null to store nothing
     * @param administrator the name of the first administrator, if one is given
     */
    static ManagedServer start(@Nullable Path directory, @Nullable String administrator) throws IOException {
        return start(directory, administrator, false);
    }

    static ManagedServer start(@Nullable Path directory, @Nullable String administrator, boolean acceptsAnyone)
            throws IOException {
        return new ManagedServer(Quayside.start(new ServerSettings(
                directory,
                InetAddress.getLoopbackAddress(),
                new ServerSettings.Ports(0, 0, 0),
                null,
                TrustedProxies.NONE,
                null,
                ServerSettings.DEFAULT_REGION,
                null,
                Encryption.NONE,
                false,
                acceptsAnyone,
                IdentitySettings.NONE,
                null,
                administrator == null ? null : new FirstAdministrator(administrator, PASSWORD),
                false,
                new AllowedHosts(List.of()),
                List.of(),
                null)));
    }

    static String basic(String user) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + PASSWORD).getBytes(UTF_8));
    }

    /**
     * @param line such as {@code GET whoami}
     * @param json with single quotes
     * @param headers names and values in turn
     */
    HttpResponse<String> call(String authorization, String line, String json, String... headers) throws Exception {
        String[] words = line.split(" ", 2);
        HttpRequest.Builder request = HttpRequest.newBuilder(server.adminUrl().resolve("/api/" + words[1]))
                .header("Authorization", authorization)
                .header("Content-Type", "application/json")
                .method(words[0], HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')));
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    int status(String authorization, String line, String json) throws Exception {
        return call(authorization, line, json).statusCode();
    }

    int whoami(String authorization) throws Exception {
        return status(authorization, "GET whoami", "");
    }

    /** Returns the Authorization header of the session. */
    String logIn(String authorization) throws Exception {
        return "Bearer "
                + new ObjectMapper()
                        .readTree(call(authorization, "POST session", "").body())
                        .required("token")
                        .asText();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
