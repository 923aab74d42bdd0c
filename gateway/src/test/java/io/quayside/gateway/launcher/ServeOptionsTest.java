package io.quayside.gateway.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.disk.Encryption;
import io.quayside.gateway.FirstAdministrator;
import io.quayside.gateway.ServerSettings;
import io.quayside.identity.IdentitySettings;
import io.quayside.net.TrustedProxies;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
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

    private static ServerSettings settings(Map<String, String> environment, String... options) {
        CommandLine command = Main.commandLine(environment, List.of());
        command.parseArgs(Stream.concat(Stream.of("serve"), Stream.of(options)).toArray(String[]::new));
        return command.getSubcommands().get("serve").<ServeCommand>getCommand().settings();
    }

    private String config(byte[] content) throws IOException {
        return Files.write(directory.resolve("quayside.yaml"), content).toString();
    }

    @Test
    void theDefaultsAreLoopbackTheUsualPortsAndALocalDirectory() {
        assertThat(settings(Map.of()))
                .isEqualTo(new ServerSettings(
                        Path.of("quayside-data"),
                        InetAddress.getLoopbackAddress(),
                        new ServerSettings.Ports(5672, 9324, 15672),
                        null,
                        TrustedProxies.NONE,
                        null,
                        "us-east-1",
                        null,
                        Encryption.NONE,
                        false,
                        false,
                        IdentitySettings.NONE,
                        null,
                        null,
                        true,
                        new AllowedHosts(List.of()),
                        List.of(),
                        null));
    }

    @Test
    void theCommandLineWinsOverTheEnvironmentAndThatOverTheFile() throws IOException {
        String file = config("amqp-port: 1\nhttp-port: 1\nadmin-port: 1\n".getBytes(UTF_8));

        ServerSettings settings = settings(
                Map.of("QUAYSIDE_CONFIG", file, "QUAYSIDE_AMQP_PORT", "2", "QUAYSIDE_HTTP_PORT", "2"),
                "--amqp-port",
                "3");

        assertThat(settings.ports()).isEqualTo(new ServerSettings.Ports(3, 2, 1));
    }

    @Test
    void anAccountIdInTheFileKeepsItsLeadingZeros() throws IOException {
        String file = config("account-id: 001234567012\n".getBytes(UTF_8));

        assertThat(settings(Map.of("QUAYSIDE_CONFIG", file)).accountId()).isEqualTo("001234567012");
        assertThatThrownBy(() -> settings(Map.of(), "--account-id", "1234-5678-9012"))
                .hasMessageContaining("is not an account id of twelve digits");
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
                "amqp_prot: 1 | line 1: unknown option 'amqp_prot'; the nearest is 'amqp-port'",
                "dataDirectory: d | the nearest is 'data-dir'",
                "tls-cert: c | the nearest is 'tls-certificate'",
                "in-memory: perhaps | line 1: in-memory: 'perhaps' is not a boolean",
                "tls-only: yes | need --tls-certificate",
                "admin-user: ops | go together",
                "{oauth-issuer: 'http://login.example.com', oauth-audience: a} | must be https",
                "oauth-issuer: https://login.example.com | needs --oauth-audience",
                "oauth-client-id: console | need --oauth-issuer",
                "{oauth-issuer: 'http://127.0.0.1', oauth-audience: a, accept-any-credentials: yes} | cannot go with an issuer",
                "{oauth-issuer: 'http://127.0.0.1', oauth-audience: a, oauth-scope-aliases: ['ops=tag:admin']} | 'tag:admin' is not a scope",
                "ldap-url: ldaps://ldap.example.com | needs --ldap-base",
                "ldap-groups: ['ops=read:*/*,write:*/*'] | Spaces separate its scopes",
                "{ldap-url: 'ldap://h', ldap-base: o=a, ldap-group-base: o=a, ldap-groups: 'g=read:*/{user}'} | unknown variable",
                "trusted-proxies: [10.0.0.0/8, proxy.example.com] | 'proxy.example.com' is not an IP address",
                "forwarded-header: forwarded | needs --trusted-proxies",
                "amqp-port: | line 1: 'amqp-port' needs one value",
                "amqp-port=5673 | line 1: expected lines like",
                "{bind: a, bind: b} | 'bind' is given twice",
                "amqp-port: 70000 | quayside.yaml, line 1: amqp-port: '70000' is not a port",
                "amqp-port: [ | line 1: this is not valid YAML",
            })
    void aMistakeInTheFileIsNamed(String content, String message) throws IOException {
        String file = config(content.getBytes(UTF_8));

        assertThat(complaint(Map.of(), "--config", file)).contains(message);
    }

    @Test
    void aWrongVariableIsNamed() {
        assertThat(complaint(Map.of("QUAYSIDE_HTTP_PORT", "tcp://x")))
                .contains("QUAYSIDE_HTTP_PORT: 'tcp://x' is not a port");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'hunter2", "*hunter2", "a: hunter2", "@hunter2"})
    void aPasswordThatBreaksTheFileIsNotQuoted(String value) throws IOException {
        String file = config(("admin-password: " + value).getBytes(UTF_8));

        assertThat(complaint(Map.of(), "--config", file))
                .contains("not valid YAML")
                .doesNotContain("hunter2");
    }

    @Test
    void aPasswordIsTextWhateverYamlWouldMakeOfIt() throws IOException {
        String file = config("admin-user: 007\nadmin-password: Yes".getBytes(UTF_8));

        assertThat(settings(Map.of(), "--config", file).administrator())
                .isEqualTo(new FirstAdministrator("007", "Yes"));
    }

    private static String complaint(Map<String, String> environment, String... options) {
        StringWriter errors = new StringWriter();
        int code = Main.commandLine(environment, List.of())
                .setErr(new PrintWriter(errors))
                .execute(Stream.concat(Stream.of("serve"), Stream.of(options)).toArray(String[]::new));
        assertThat(code).isEqualTo(2);
        return errors.toString();
    }

    @Test
    void theFileCountsAfterAFlagToo() throws IOException {
        assertThat(settings(Map.of(), "--in-memory", "--config", config("amqp-port: 1".getBytes(UTF_8)))
                        .ports()
                        .amqp())
                .isOne();
        assertThat(complaint(Map.of(), "--in-memory", "--config", config("amqp-prot: 1".getBytes(UTF_8))))
                .contains("amqp-prot");
    }

    @Test
    void anUnknownOptionIsNamedWithoutItsValue() {
        assertThat(complaint(Map.of(), "--admin-pasword=hunter2") + complaint(Map.of(), "--admin-pasword", "hunter2"))
                .contains("--admin-pasword")
                .doesNotContain("hunter2");
    }

    @Test
    void aTildeIsTheHomeDirectory() {
        assertThat(settings(Map.of("QUAYSIDE_DATA_DIR", "~/data")).dataDirectory())
                .isEqualTo(Path.of(System.getProperty("user.home"), "data"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"[a.example, '*.b.example:443']", "a.example, *.b.example:443"})
    void allowedHostsAreAListOrOneLine(String value) throws IOException {
        assertThat(settings(Map.of(), "--config", config(("allow-http-hosts: " + value).getBytes(UTF_8)))
                        .allowedHosts()
                        .patterns())
                .containsExactly("a.example", "*.b.example:443");
    }

    @Test
    void aMistakeInABridgeIsNamedWithItsLine() throws IOException {
        String file = config(
                "bridges:\n  - name: a\n    from: {queue: 007}\n    to: {queue: b}\n    prefech: 5".getBytes(UTF_8));
        assertThat(complaint(Map.of(), "--config", file)).contains("line 2", "prefech", "the nearest is 'prefetch'");
    }
}
