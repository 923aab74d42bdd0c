package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.multipart.DefaultHttpDataFactory;
import io.netty.handler.codec.http.multipart.HttpData;
import io.netty.handler.codec.http.multipart.HttpPostMultipartRequestDecoder;
import java.io.IOException;

/** Reads a request body of the type {@code multipart/form-data}, in memory. */
public final class MultipartForm {
    private static final int MAX_FIELDS = 16;

    /** Limits what the decoder may keep without finding a field in it. */
    private static final int MAX_UNDECODED_BYTES = 8 << 10;

    private MultipartForm() {}

    /**
     * Returns the content of the form's first field of this name, whether it was sent as a file or as text.
     *
     * @throws ApiException if the form is malformed or lacks the field
     */
    public static byte[] field(HttpRequest request, byte[] body, String name) throws IOException {
        try {
            HttpPostMultipartRequestDecoder decoder = new HttpPostMultipartRequestDecoder(
                    new DefaultHttpDataFactory(/* useDisk= */ false),
                    new DefaultHttpRequest(
                            request.protocolVersion(), request.method(), request.uri(), request.headers()),
                    UTF_8,
                    MAX_FIELDS,
                    MAX_UNDECODED_BYTES);
            try {
                decoder.offer(new DefaultLastHttpContent(Unpooled.wrappedBuffer(body)));
                if (decoder.getBodyHttpData(name) instanceof HttpData field) {
                    return field.get();
                }
            } finally {
                decoder.destroy();
            }
        } catch (DecoderException | IllegalArgumentException | IndexOutOfBoundsException | NullPointerException e) {
            // Netty's decoder reports some malformed headers only by failing on them.
            throw ApiException.badRequest("the body is not a multipart form of at most " + MAX_FIELDS + " fields");
        }
        throw ApiException.badRequest("the form has no complete field '" + name + "'");
    }
}
