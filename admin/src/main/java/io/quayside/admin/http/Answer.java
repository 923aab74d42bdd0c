package io.quayside.admin.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/** What a request gets back. Its body is made as it is written, so a long one is never in memory whole. */
public record Answer(HttpResponseStatus status, Map<String, String> headers, Body body) {
    public static final Answer DONE = new Answer(HttpResponseStatus.NO_CONTENT, Map.of(), out -> {});
    public static final Answer CREATED = new Answer(HttpResponseStatus.CREATED, Map.of(), out -> {});

    private static final ObjectMapper JSON = new ObjectMapper()
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET, JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);

    public interface Body {
        void writeTo(OutputStream out) throws IOException;
    }

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static Answer of(String contentType, Body body) {
        return new Answer(HttpResponseStatus.OK, Map.of("Content-Type", contentType), body);
    }

    /** @param value a tree, or maps with iterators of trees in them */
    public static Answer json(Object value) {
        return json(HttpResponseStatus.OK, value);
    }

    public static Answer json(HttpResponseStatus status, Object value) {
        return new Answer(status, Map.of("Content-Type", "application/json"), out -> JSON.writeValue(out, value));
    }

    public static Answer stored(boolean isNew) {
        return isNew ? CREATED : DONE;
    }

    public Answer with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Answer(status, more, body);
    }
}
