package io.quayside.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.disk.EncryptionKey;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptionTest {
    private static final String KEY = "1a".repeat(32);

    @TempDir
    Path scratch;

    private QuaysideBuilder builder() {
        return Quayside.builder().dataDirectory(scratch.resolve("data")).acceptAnyCredentials();
    }

    private static HttpResponse<String> createEncryptedQueue(Quayside server) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(server.httpUrl())
                                .version(HttpClient.Version.HTTP_1_1)
                                .header("Content-Type", "application/x-amz-json-1.0")
                                .header("X-Amz-Target", "AmazonSQS.CreateQueue")
                                .POST(HttpRequest.BodyPublishers.ofString(
                                        "{\"QueueName\":\"q\",\"Attributes\":{\"SqsManagedSseEnabled\":\"true\"}}"))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    private static String overview(ManagedServer server) throws Exception {
        return server.call(ManagedServer.basic("guest"), "GET overview", "").body();
    }

    @Test
    void aKeyShowsInTheOverviewAndLetsQueuesAskForEncryption() throws Exception {
        try (ManagedServer plain = new ManagedServer(builder().start())) {
            assertThat(overview(plain)).contains("\"encryption_key_id\":null");
            assertThat(createEncryptedQueue(plain.server()).body()).contains("--encryption-key-file");
        }
        Path key = Files.writeString(scratch.resolve("key"), KEY);
        try (ManagedServer encrypted =
                new ManagedServer(builder().encryptionKeyFile(key).start())) {
            assertThat(overview(encrypted))
                    .contains(EncryptionKey.parse(KEY).id().hex());
            assertThat(createEncryptedQueue(encrypted.server()).statusCode()).isEqualTo(200);
        }
        assertThatThrownBy(builder()::start).hasMessageEndingWith("give that key as --encryption-key-file");
    }

    @Test
    void aMistakeInAKeyFileNamesItsOption() throws IOException {
        Path file = scratch.resolve("key");
        assertThatThrownBy(builder().encryptionKeyFile(file)::start)
                .hasMessage("--encryption-key-file: " + file + " does not exist");

        Files.writeString(file, "1a");
        assertThatThrownBy(builder().decryptionKeyFile(file)::start)
                .hasMessageStartingWith("--decryption-key-file: " + file + " holds no key: it has 2 digits");
        assertThatThrownBy(builder().inMemory().encryptionKeyFile(file)::start)
                .hasMessageContaining("cannot go with --encryption-key-file");
        assertThat(scratch.resolve("data")).doesNotExist();
    }
}
