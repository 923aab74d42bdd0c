package io.quayside.gateway.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassArchiveTest {
    @TempDir
    Path cache;

    @Test
    void anArchiveIsDueAgainWhenItsOriginChangesOrItIsDeleted() throws IOException {
        ClassArchive archive = new ClassArchive(cache.resolve("a.jsa"));
        assertThat(archive.isDue("JDK 17")).isTrue();

        archive.install(Files.writeString(cache.resolve("made"), "classes"), "JDK 17");

        assertThat(archive.file()).hasContent("classes");
        assertThat(archive.isDue("JDK 17")).isFalse();
        assertThat(archive.isDue("JDK 21")).isTrue();
        Files.delete(archive.file());
        assertThat(archive.isDue("JDK 17")).isTrue();
    }

    @Test
    void aJdkThatFailedIsNotAskedAgainAndIsGivenNoOldArchive() throws IOException {
        ClassArchive archive = new ClassArchive(cache.resolve("a.jsa"));
        archive.install(Files.createFile(cache.resolve("made")), "JDK 17");

        archive.recordFailure("another JDK");

        assertThat(archive.file()).doesNotExist();
        assertThat(archive.isDue("another JDK")).isFalse();
    }

    @Test
    void onlyTheNewestArchivesAreKept() throws IOException {
        for (int age = 0; age < 5; age++) {
            ClassArchive archive = new ClassArchive(cache.resolve(age + ".jsa"));
            archive.install(Files.createFile(cache.resolve("made")), "");
            Files.setLastModifiedTime(archive.file(), FileTime.from(100 - age, TimeUnit.DAYS));
        }
        Files.createDirectories(cache.resolve("making-1/data"));

        ClassArchiveMaker.removeLeftovers(cache);

        assertThat(cache.toFile().list()).hasSize(8).contains("0.jsa", "3.jsa").doesNotContain("4.jsa", "making-1");
    }
}
