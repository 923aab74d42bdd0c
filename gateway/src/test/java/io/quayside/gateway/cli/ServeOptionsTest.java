package io.quayside.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.gateway.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ServeOptionsTest {
    @TempDir
    Path directory;

    private static Settings settings(Map<String, String> environment, String... options) {
        CommandLine command = Main.commandLine(environment);
        command.parseArgs(Stream.concat(Stream.of("serve"), Stream.of(options)).toArray(String[]::new));
        return command.getSubcommands().get("serve").<Serve>getCommand().settings();
    }

    private String config(byte[] content) throws IOException {
        return Files.write(directory.resolve("quayside.yaml"), content).toString();
    }

    @Test
    void theDefaultsAreLoopbackTheUsualPortsAndALocalDirectory() {
        assertThat(settings(Map.of()))
                .isEqualTo(new Settings(
                        Path.of("quayside-data"),
                        InetAddress.getLoopbackAddress(),
                        5672,
                        9324,
                        15672,
                        null,
                        "us-east-1",
                        false,
                        false,
                        null));
    }

    @Test
    void theCommandLineWinsOverTheEnvironmentAndThatOverTheFile() throws IOException {
        String file = config("amqp-port: 1\nhttp-port: 1\nadmin-port: 1\n".getBytes(UTF_8));

        Settings settings = settings(
                Map.of("QUAYSIDE_CONFIG", file, "QUAYSIDE_AMQP_PORT", "2", "QUAYSIDE_HTTP_PORT", "2"),
                "--amqp-port",
                "3");

        assertThat(List.of(settings.amqpPort(), settings.httpPort(), settings.adminPort()))
                .containsExactly(3, 2, 1);
    }

    @Test
    void aFlagOnTheCommandLineStaysOnWhenTheEnvironmentAgrees() {
        assertThat(settings(Map.of("QUAYSIDE_IN_MEMORY", "true"), "--in-memory").dataDirectory())
                .isNull();
    }

    @Test
    void aChoiceOfStorageOnTheCommandLineWinsOverTheOtherChoiceElsewhere() {
        assertThat(settings(Map.of("QUAYSIDE_DATA_DIR", "elsewhere"), "--in-memory")
                        .dataDirectory())
                .isNull();
        assertThat(settings(Map.of("QUAYSIDE_IN_MEMORY", "true"), "--data-dir=here")
                        .dataDirectory())
                .isEqualTo(Path.of("here"));
        assertThatThrownBy(() -> settings(Map.of(), "--in-memory", "--data-dir=here"))
                .hasMessageContaining("cannot go with");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileAsWindowsSavesItMeansTheSame(String charset) throws IOException {
        String file = config((Character.toString(0xFEFF) + "# ports\r\namqp-port: '5673'  \r\n\r\nin-memory: Yes\r\n")
                .getBytes(charset));

        assertThat(settings(Map.of(), "--config", file))
                .isEqualTo(settings(Map.of(), "--amqp-port=5673", "--in-memory"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "tls: on | line 1: unknown option 'tls'",
                "amqp-port: | line 1: 'amqp-port' needs one value",
                "amqp-port=5673 | line 1: expected lines like",
                "{bind: a, bind: b} | 'bind' is given twice",
                "amqp-port: 70000 | '70000' is not a port",
                "amqp-port: [ | is not valid YAML",
            })
    void aMistakeInTheFileIsNamed(String content, String message) throws IOException {
        String file = config(content.getBytes(UTF_8));

        assertThatThrownBy(() -> settings(Map.of(), "--config", file)).hasMessageContaining(message);
    }
}
