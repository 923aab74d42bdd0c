package io.quayside.admin.api.streams;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.message.Value;
import io.quayside.core.report.PositionReport;
import io.quayside.core.report.StreamReport;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.StreamOffset;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats what a stream holds, and reads the places in a stream that callers name. */
public final class StreamJson {
    private static final Pattern OFFSET = Pattern.compile("\\d{1,18}");

    private StreamJson() {}

    public static ObjectNode of(StreamReport stream) {
        return ApiResponse.object()
                .put("messages", stream.messages())
                .put("bytes", stream.bytes())
                .put("first_offset", stream.firstOffset())
                .put("next_offset", stream.nextOffset())
                .put("first_at", stream.messages() == 0 ? null : stream.firstAt())
                .put("last_at", stream.messages() == 0 ? null : stream.lastAt())
                .put("max_age", limit(stream.retention().maxAgeMillis()))
                .put("max_bytes", limit(stream.retention().maxBytes()));
    }

    private static @Nullable Long limit(long value) {
        return value == QueueRules.NO_LIMIT ? null : value;
    }

    public static ObjectNode of(PositionReport position) {
        return ApiResponse.object()
                .put("stream", position.stream())
                .put("next_offset", position.nextOffset())
                .put("lag", position.lag());
    }

    /** @param name of the field or parameter, for the error */
    public static StreamOffset offset(String name, String text) {
        return StreamOffset.parse(OFFSET.matcher(text).matches() ? Value.of(Long.parseLong(text)) : Value.of(text))
                .orElseThrow(() -> ApiException.badRequest(
                        "'" + name + "' must be " + StreamOffset.DESCRIPTION + ", not '" + text + "'"));
    }
}
