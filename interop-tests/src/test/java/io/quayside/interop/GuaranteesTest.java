package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuaranteesTest {
    private static final Path PROJECT = Path.of("..");
    private static final Pattern CITED = Pattern.compile("`(\\w+Test)(?:\\.(\\w+))?`");

    @Test
    void everyTestThatThePageCitesExists() throws IOException {
        Map<String, Path> tests = new HashMap<>();
        for (String module : List.of("core", "mapping", "net", "amqp", "sqs-http", "jms", "cluster", "interop-tests")) {
            try (Stream<Path> files = Files.walk(PROJECT.resolve(module).resolve("src/test/java"))) {
                files.forEach(file -> tests.put(file.getFileName().toString(), file));
            }
        }
        String page = Files.readString(PROJECT.resolve("docs/reference/guarantees.md"));
        List<MatchResult> cited = CITED.matcher(page).results().toList();

        assertThat(cited)
                .isNotEmpty()
                .allSatisfy(test -> assertThat(tests.get(test.group(1) + ".java"))
                        .as(test.group())
                        .content(UTF_8)
                        .containsPattern(test.group(2) == null ? "@\\w*Test" : "void " + test.group(2) + "\\("));
    }
}
