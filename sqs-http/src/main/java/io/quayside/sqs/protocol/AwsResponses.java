package io.quayside.sqs.protocol;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.quayside.core.message.Message;
import io.quayside.mapping.json.Json;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.ThreadLocalRandom;

/** Builds HTTP responses with the headers that AWS always sends. */
public final class AwsResponses {
    private AwsResponses() {}

    public static String newRequestId() {
        return Message.randomUuid(ThreadLocalRandom.current()).toString();
    }

    public static FullHttpResponse of(int status, String contentType, String requestId, byte[] body) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                // The SDKs use this header to correct a skewed clock.
                .set(HttpHeaderNames.DATE, Date.from(Instant.now()))
                .set("x-amzn-RequestId", requestId);
        return response;
    }

    static FullHttpResponse json(int status, String contentType, String requestId, ObjectNode body) {
        try {
            return of(status, contentType, requestId, Json.MAPPER.writeValueAsBytes(body));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a tree can always be written", e);
        }
    }
}
