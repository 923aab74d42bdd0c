package io.quayside.core.message;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What happened when consumers gave one message back to its queue, apart from its failures.
 *
 * @param uncounted how many of the returns did not count as failures. Only a quorum queue keeps this number
 * @param annotations the values that those consumers added to the message
 */
public record ReturnHistory(int uncounted, Map<String, Value> annotations) {
    public static final ReturnHistory NONE = new ReturnHistory(0, Map.of());

    /** The most {@link #bytes} that one message may collect. */
    public static final int MAX_BYTES = 128 * 1024;

    private static final int BYTES_PER_VALUE = 64;

    public boolean isEmpty() {
        return uncounted == 0 && annotations.isEmpty();
    }

    public ReturnHistory afterUncountedReturn() {
        return new ReturnHistory(uncounted + 1, annotations);
    }

    public ReturnHistory annotated(Map<String, Value> added) {
        return new ReturnHistory(uncounted, merged(annotations, added));
    }

    /** Approximately the heap that the annotations take. */
    public int bytes() {
        return bytes(annotations);
    }

    static Map<String, Value> merged(Map<String, Value> earlier, Map<String, Value> later) {
        Map<String, Value> all = new LinkedHashMap<>(earlier);
        all.putAll(later);
        return all;
    }

    static int bytes(Map<String, Value> table) {
        return table.isEmpty()
                ? 0
                : table.entrySet().stream()
                        .mapToInt(field -> field.getKey().length() + bytes(field.getValue()))
                        .sum();
    }

    private static int bytes(Value value) {
        if (value instanceof Value.Table table) {
            return BYTES_PER_VALUE + bytes(table.fields());
        } else if (value instanceof Value.Array array) {
            return BYTES_PER_VALUE
                    + array.values().stream().mapToInt(ReturnHistory::bytes).sum();
        }
        return BYTES_PER_VALUE
                + (value instanceof Value.Binary binary
                        ? binary.value().length
                        : value.show().length());
    }
}
