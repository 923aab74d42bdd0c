package io.quayside.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.quayside.mapping.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Prints tables or JSON to standard output. It escapes control characters, because names and bodies come from other
 * people and must not drive the terminal.
 */
public record CommandOutput(boolean asJson) {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

    /** @param cell takes the column's value from a row. A column of numbers is aligned to the right */
    public record Column(String title, Function<JsonNode, JsonNode> cell) {}

    /** @param pointer such as {@code /message_stats/publish} */
    public static Column column(String title, String pointer) {
        return new Column(title, row -> row.at(pointer));
    }

    /** A column of times that the row has in milliseconds, shown to the second. */
    public static Column timeColumn(String title, String pointer) {
        return new Column(
                title,
                row -> new TextNode(
                        row.at(pointer).isNumber()
                                ? Instant.ofEpochSecond(row.at(pointer).asLong() / 1000)
                                        .toString()
                                : ""));
    }

    public static String escapeLine(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group().equals("\n")
                                ? "\\n"
                                : "\\u%04x".formatted((int) found.group().charAt(0))));
    }

    public static String escapeLines(String text) {
        return Stream.of(text.split("\n", -1))
                .map(each -> Stream.of(each.split("\t", -1))
                        .map(CommandOutput::escapeLine)
                        .collect(Collectors.joining("\t")))
                .collect(Collectors.joining("\n"));
    }

    /** Formats a value on one line, without JSON's punctuation where possible. */
    public static String formatInline(JsonNode value) {
        List<String> parts = new ArrayList<>();
        if (value.isObject()) {
            value.properties()
                    .forEach(field -> parts.add(escapeLine(field.getKey() + "="
                            + (field.getValue().isContainerNode()
                                    ? field.getValue().toString()
                                    : field.getValue().asText()))));
        } else if (value.isArray()) {
            value.forEach(item -> parts.add(formatInline(item)));
        } else if (value.isFloatingPointNumber()) {
            parts.add(String.format(Locale.ROOT, "%.1f", value.asDouble()));
        } else {
            parts.add(escapeLine(value.asText("")));
        }
        return String.join(", ", parts);
    }

    public void printTable(JsonNode rows, Column... columns) {
        if (asJson) {
            printJson(rows);
            return;
        }
        List<StringBuilder> lines =
                Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
        for (Column column : columns) {
            List<JsonNode> values = rows.valueStream().map(column.cell()).toList();
            List<String> cells = Stream.concat(
                            Stream.of(column.title()), values.stream().map(CommandOutput::formatInline))
                    .toList();
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            String format = (values.stream().anyMatch(JsonNode::isNumber) ? "%" : "%-") + Math.max(1, width) + "s  ";
            IntStream.range(0, cells.size()).forEach(row -> lines.get(row).append(format.formatted(cells.get(row))));
        }
        print(lines.stream().map(each -> each.toString().stripTrailing()).collect(Collectors.joining("\n")));
    }

    /** Prints one object, with a line for each column in which it has a value. */
    public void printDetails(JsonNode item, Column... columns) {
        int width = Stream.of(columns)
                .mapToInt(column -> column.title().length())
                .max()
                .orElse(0);
        printResult(
                item,
                Stream.of(columns)
                        .filter(column ->
                                !formatInline(column.cell().apply(item)).isEmpty())
                        .map(column -> ("%-" + width + "s  %s")
                                .formatted(
                                        column.title(),
                                        formatInline(column.cell().apply(item))))
                        .collect(Collectors.joining("\n")));
    }

    public void printResult(Object forScripts, String forPeople) {
        if (asJson) {
            printJson(forScripts);
        } else {
            print(escapeLines(forPeople));
        }
    }

    /** Reports a change that has no result but its exit code. */
    public void printMessage(String forPeople) {
        printResult(Map.of("done", true), forPeople);
    }

    private static void printJson(Object value) {
        try {
            print(Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void print(String text) {
        writeBytes((text + "\n").getBytes(UTF_8));
    }

    /** Throws unless the bytes were written, so that no message is deleted after the pipe's reader has gone. */
    public static void writeBytes(byte[] bytes) {
        System.out.writeBytes(bytes);
        if (System.out.checkError()) {
            throw new CommandFailure(CommandFailure.Kind.REFUSED, "the output is closed or full");
        }
    }
}
