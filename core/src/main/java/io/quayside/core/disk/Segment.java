package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A sealed file of a log. Its index stays on disk, so a deep backlog costs no memory here.
 *
 * @param newBlobBytes the size of its blobs, if this process appended them. Otherwise 0
 */
record Segment(long number, Path file, IdRange ids, long bytes, long newBlobBytes) {
    private static final Pattern NAME = Pattern.compile("(\\d{12})\\.log");

    static Path file(Path directory, long number) {
        return directory.resolve(String.format(Locale.ROOT, "%012d.log", number));
    }

    /** The numbers of the segments in {@code directory}, rising. Drafts that a crash left there are removed. */
    static List<Long> numbersIn(Path directory) throws IOException {
        List<Long> numbers = new ArrayList<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                numberOf(file).ifPresent(numbers::add);
                if (name.endsWith(Directories.DRAFT_SUFFIX)) {
                    Files.delete(file);
                }
            }
        }
        return numbers;
    }

    static OptionalLong numberOf(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
    }

    static Segment open(Path directory, Encryption encryption, long number) throws IOException {
        Path file = file(directory, number);
        try (RecordReader reader = new RecordReader(file, encryption)) {
            return new Segment(number, file, SparseIndex.decode(reader.seal()).ids(), Files.size(file), 0);
        }
    }
}
