package io.quayside.sqs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.quayside.sqs.api.Parameters;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** AWS's JSON 1.0 protocol, with the header that gives older code the error codes of the Query protocol. */
final class JsonProtocol {
    /** Many times what any action takes, and few enough that a request's tree stays small. */
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(16)
            .maxTokenCount(20_000)
            .build();

    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(LIMITS)
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private JsonProtocol() {}

    static Parameters parse(byte[] body) {
        try {
            return Parameters.of(JSON.readTree(body), "The request");
        } catch (IOException e) {
            String why = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
            throw new SqsFault(SqsError.MALFORMED_REQUEST, "The request is not valid JSON: " + why);
        }
    }

    static FullHttpResponse success(ObjectNode answer) {
        return response(HttpResponseStatus.OK, answer);
    }

    static FullHttpResponse failure(SqsFault fault) {
        SqsError error = fault.error;
        ObjectNode body = JSON.createObjectNode()
                .put("__type", "com.amazonaws.sqs#" + error.type)
                .put("message", fault.getMessage());
        FullHttpResponse response = response(HttpResponseStatus.valueOf(error.status), body);
        response.headers()
                .set("x-amzn-query-error", error.queryCode + (error.isSendersFault() ? ";Sender" : ";Receiver"));
        return response;
    }

    private static FullHttpResponse response(HttpResponseStatus status, ObjectNode body) {
        byte[] bytes;
        try {
            bytes = JSON.writeValueAsBytes(body);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a tree can always be written", e);
        }
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(bytes));
        ThreadLocalRandom random = ThreadLocalRandom.current();
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "application/x-amz-json-1.0")
                .setInt(HttpHeaderNames.CONTENT_LENGTH, bytes.length)
                // SDKs correct a skewed clock by this.
                .set(HttpHeaderNames.DATE, Date.from(Instant.now()))
                .set("x-amzn-RequestId", new UUID(random.nextLong(), random.nextLong()));
        return response;
    }
}
