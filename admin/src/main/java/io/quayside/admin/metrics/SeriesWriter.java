package io.quayside.admin.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Writes Prometheus's text format a line at a time. Prometheus's own library would hold and sort a whole metric in
 * memory, and cannot spell a bucket's bound as RabbitMQ's dashboard asks for it.
 */
final class SeriesWriter {
    private final OutputStream stream;
    private final Writer out;

    SeriesWriter(OutputStream stream) {
        this.stream = stream;
        this.out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8));
    }

    /** Formats names and values, given in turn, as they stand between a sample's braces. */
    static String labels(String... namesAndValues) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            String value = namesAndValues[i + 1]
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"")
                    .replace("\n", "\\n");
            text.append(i == 0 ? "" : ",")
                    .append(namesAndValues[i])
                    .append("=\"")
                    .append(value)
                    .append('"');
        }
        return text.toString();
    }

    /** Writes one sample for each object. */
    <T> void write(String prefix, Series<T> series, Collection<T> objects, Function<T, String> labels)
            throws IOException {
        String name = prefix + series.name();
        describe(name, series.type(), series.help());
        for (T object : objects) {
            double value = series.value().applyAsDouble(object);
            if (!Double.isNaN(value)) {
                sample(name, labels.apply(object), value);
            }
        }
    }

    <T> void write(String prefix, List<Series<T>> all, Collection<T> objects, Function<T, String> labels)
            throws IOException {
        for (Series<T> series : all) {
            write(prefix, series, objects, labels);
        }
    }

    /** Writes one sample of each metric, without labels: the sum over the objects. */
    <T> void writeSums(String prefix, List<Series<T>> all, Collection<T> objects) throws IOException {
        for (Series<T> series : all) {
            describe(prefix + series.name(), series.type(), series.help());
            sample(
                    prefix + series.name(),
                    "",
                    objects.stream()
                            .mapToDouble(series.value())
                            .filter(value -> !Double.isNaN(value))
                            .sum());
        }
    }

    void describe(String name, String type, String help) throws IOException {
        out.write("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
    }

    void sample(String name, String labels, double value) throws IOException {
        String number = value == Math.rint(value) ? Long.toString((long) value) : Double.toString(value);
        out.write(labels.isEmpty() ? name + " " + number + "\n" : name + "{" + labels + "} " + number + "\n");
    }

    /** For whole metrics that are already formatted. */
    OutputStream stream() throws IOException {
        flush();
        return stream;
    }

    void flush() throws IOException {
        out.flush();
    }
}
