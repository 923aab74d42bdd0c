package io.quayside.core.disk;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptionKeyTest {
    private static final String HEX = "0123456789abcdef".repeat(4);

    @TempDir
    Path directory;

    @Test
    void aKeyIsTheSameHoweverAnEditorSavedIt() throws IOException {
        for (String text :
                List.of(HEX + "\n", HEX + "\r\n\r\n", "\uFEFF" + HEX, " " + HEX + " ", HEX.toUpperCase(Locale.ROOT))) {
            assertThat(EncryptionKey.read(Files.writeString(directory.resolve("key"), text))
                            .id())
                    .isEqualTo(EncryptionKey.parse(HEX).id());
        }
    }

    @Test
    void aMistakeIsNamedWithoutQuotingTheFile() throws IOException {
        Map.of(
                        "",
                        "it has 0 digits",
                        HEX.substring(32),
                        "it has 32 digits",
                        "0x" + HEX,
                        "not a hex digit",
                        HEX + "\n" + HEX,
                        "more than one line")
                .forEach((text, cause) -> assertThatThrownBy(() -> EncryptionKey.parse(text))
                        .hasMessageContaining(cause)
                        .hasMessageNotContaining("0123"));
        Path wide = Files.writeString(directory.resolve("key"), HEX, UTF_16);
        assertThatThrownBy(() -> EncryptionKey.read(wide)).hasMessageContaining("UTF-16");
    }
}
