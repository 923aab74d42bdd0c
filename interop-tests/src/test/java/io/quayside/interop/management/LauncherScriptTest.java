package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options that the launcher script gives the JVM, which a program that prints its arguments stands in for. */
class LauncherScriptTest {
    @TempDir
    Path home;

    private Path jar;
    private Path cache;

    @BeforeEach
    void install() throws IOException {
        jar = Files.writeString(home.resolve("quayside.jar"), "1");
        cache = home.resolve(".cache/quayside");
        Files.createSymbolicLink(Files.createDirectory(home.resolve("bin")).resolve("java"), Path.of("/bin/echo"));
    }

    @ParameterizedTest
    @CsvSource({
        "JAVA_OPTS, -Xmx64m",
        "JAVA_TOOL_OPTIONS, -XX:+UseZGC",
        "JDK_JAVA_OPTIONS, -XX:MaxRAMPercentage=5",
        "JAVA_OPTS, @file"
    })
    void aUserWhoSizesTheHeapGetsNoSizesOfOurs(String variable, String option) throws Exception {
        assertThat(options(Map.of(variable, "-Dx=y"))).contains("-Xms", "GCTimeRatio");
        assertThat(options(Map.of(variable, option))).doesNotContain("-Xms", "GCTimeRatio");
    }

    @Test
    void theYoungGenerationIsCappedInAHeapOfAnySizeUnlessTheUserTunesIt() throws Exception {
        assertThat(options(Map.of("JAVA_OPTS", "-Xmx256m"))).contains("G1MaxNewSizePercent");
        assertThat(options(Map.of("JAVA_OPTS", "-Xmx256m -Xmn64m"))).doesNotContain("G1MaxNewSizePercent");
        assertThat(options(Map.of("JAVA_OPTS", "-Xmx256m -XX:+UseZGC"))).doesNotContain("G1MaxNewSizePercent");
    }

    @Test
    void anArchiveIsUsedOnceItExistsAndUntilTheJarChanges() throws Exception {
        String first = options(Map.of());
        assertThat(first).doesNotContain("SharedArchiveFile");
        Path archive = Files.createFile(Path.of(first.replaceFirst("(?s).*classArchive=(\\S+).*", "$1")));

        assertThat(archive).hasParent(cache);
        assertThat(options(Map.of())).contains("-XX:SharedArchiveFile=" + archive);
        assertThat(options(Map.of("JAVA_OPTS", "-Xshare:off"))).doesNotContain("Archive");
        Files.writeString(jar, "22");
        assertThat(options(Map.of())).contains("classArchive").doesNotContain(archive.toString());
    }

    @Test
    void thereIsNoArchiveWithoutAPrivateDirectory() throws Exception {
        assertThat(options(Map.of("HOME", ""))).doesNotContain("Archive");
        assertThat(options(Map.of("HOME", home.resolve("missing").toString()))).doesNotContain("Archive");
        assertThat(options(Map.of("XDG_CACHE_HOME", jar.toString()))).doesNotContain("Archive");
        Files.setPosixFilePermissions(Files.createDirectories(cache), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThat(options(Map.of())).doesNotContain("Archive");
    }

    private String options(Map<String, String> variables) throws Exception {
        ProcessBuilder launcher = new ProcessBuilder("../dist/bin/quayside", "serve").redirectErrorStream(true);
        Map<String, String> environment = launcher.environment();
        environment.keySet().retainAll(Set.of("PATH"));
        environment.putAll(
                Map.of("HOME", home.toString(), "JAVA_HOME", home.toString(), "QUAYSIDE_JAR", jar.toString()));
        environment.putAll(variables);
        Process process = launcher.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).startsWith("-XX:").endsWith("-jar " + jar + " serve\n");
        return output;
    }
}
