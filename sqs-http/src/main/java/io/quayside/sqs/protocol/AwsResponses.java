package io.quayside.sqs.protocol;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import io.quayside.core.message.Message;
import io.quayside.mapping.json.Json;
import io.quayside.sqs.api.AwsHeaders;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.ThreadLocalRandom;

/** Builds HTTP responses with the headers that AWS always sends. */
public final class AwsResponses {
    /** Every name and value is the server's own, so none needs checking. */
    private static final HttpHeadersFactory HEADERS =
            DefaultHttpHeadersFactory.headersFactory().withValidation(false);

    private static final ThreadLocal<DateHeader> LAST_DATE = ThreadLocal.withInitial(() -> DateHeader.of(0));

    private record DateHeader(long epochSecond, AsciiString text) {
        static DateHeader of(long epochSecond) {
            return new DateHeader(
                    epochSecond, new AsciiString(DateFormatter.format(Date.from(Instant.ofEpochSecond(epochSecond)))));
        }
    }

    private AwsResponses() {}

    public static String newRequestId() {
        return Message.randomUuid(ThreadLocalRandom.current()).toString();
    }

    public static FullHttpResponse of(int status, String contentType, String requestId, byte[] body) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(status),
                Unpooled.wrappedBuffer(body),
                HEADERS.newHeaders(),
                EmptyHttpHeaders.INSTANCE);
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                // The SDKs use this header to correct a skewed clock.
                .set(HttpHeaderNames.DATE, date())
                .set(AwsHeaders.REQUEST_ID, requestId);
        return response;
    }

    private static AsciiString date() {
        long second = Instant.now().getEpochSecond();
        DateHeader last = LAST_DATE.get();
        if (last.epochSecond() != second) {
            last = DateHeader.of(second);
            LAST_DATE.set(last);
        }
        return last.text();
    }

    static FullHttpResponse json(int status, String contentType, String requestId, ObjectNode body) {
        try {
            return of(status, contentType, requestId, Json.MAPPER.writeValueAsBytes(body));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a tree can always be written", e);
        }
    }
}
