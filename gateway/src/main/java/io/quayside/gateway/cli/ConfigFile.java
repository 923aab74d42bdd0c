package io.quayside.gateway.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a YAML file of options. Values stay text, so that they mean what they would on the command line. */
final class ConfigFile {
    private static final Set<String> YAML_TRUE = Set.of("true", "yes", "on");

    private ConfigFile() {}

    /** @param flag what it means to an option that is on or off, for which YAML has more words than the command line */
    record Line(String value, String flag, String place) {}

    static Map<String, Line> read(Path file, List<String> knownKeys) throws IOException {
        Node root = parse(file);
        Map<String, Line> options = new HashMap<>();
        if (root == null || root.getTag().equals(Tag.NULL)) {
            return options;
        }
        if (!(root instanceof MappingNode mapping)) {
            throw mistake(file, root, "expected lines like 'amqp-port: 5672'");
        }
        for (NodeTuple line : mapping.getValue()) {
            String key = line.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "";
            if (!knownKeys.contains(key)) {
                throw mistake(
                        file,
                        line.getKeyNode(),
                        "unknown option '" + key + "'; the nearest is '" + nearest(key, knownKeys) + "'");
            }
            if (!(line.getValueNode() instanceof ScalarNode value)
                    || value.getTag().equals(Tag.NULL)
                    || value.getValue().isBlank()) {
                throw mistake(file, line.getKeyNode(), "'" + key + "' needs one value");
            }
            if (options.put(key, new Line(value.getValue(), flag(value), place(file, value.getStartMark()))) != null) {
                throw mistake(file, line.getKeyNode(), "'" + key + "' is given twice");
            }
        }
        return options;
    }

    private static @Nullable Node parse(Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new IOException("cannot read the configuration file " + file);
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new Yaml().compose(new UnicodeReader(in));
        } catch (MarkedYAMLException e) {
            // The parser's whole message would quote the line, which may hold a password.
            throw new IOException(place(file, e.getProblemMark()) + ": this is not valid YAML: "
                    + e.getProblem().replaceFirst("(alias|handle) .*", "$1"));
        } catch (YAMLException e) {
            throw new IOException(
                    file
                            + (e.getCause() instanceof CharacterCodingException
                                    ? " is not UTF-8: save it so"
                                    : " is not valid YAML: " + e.getMessage()),
                    e);
        }
    }

    private static String flag(ScalarNode value) {
        return value.getTag().equals(Tag.BOOL)
                ? Boolean.toString(YAML_TRUE.contains(value.getValue().toLowerCase(Locale.ROOT)))
                : value.getValue();
    }

    /** The one that shares the greatest part of its pairs of letters. */
    private static String nearest(String key, List<String> knownKeys) {
        Set<String> typed = pairs(key);
        return Collections.max(
                knownKeys,
                Comparator.comparingDouble(
                        known -> pairs(known).stream().filter(typed::contains).count()
                                / (double) (typed.size() + pairs(known).size())));
    }

    private static Set<String> pairs(String key) {
        String letters = " " + key.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "") + " ";
        return IntStream.range(1, letters.length())
                .mapToObj(end -> letters.substring(end - 1, end + 1))
                .collect(Collectors.toSet());
    }

    private static String place(Path file, Mark at) {
        return file + ", line " + (at.getLine() + 1);
    }

    private static IOException mistake(Path file, Node at, String what) {
        return new IOException(place(file, at.getStartMark()) + ": " + what);
    }
}
