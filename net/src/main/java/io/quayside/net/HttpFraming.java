package io.quayside.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.timeout.IdleStateHandler;

/** The limits that every HTTP listener puts on idle time and on the head of a request. */
public final class HttpFraming {
    /** A GET carries all of its parameters in the request line. */
    private static final int MAX_REQUEST_LINE_BYTES = 64 << 10;

    private static final int MAX_HEADER_BYTES = 16 << 10;

    /** A header takes a hundred bytes of heap, however short it is. */
    private static final int MAX_HEADERS = 128;

    /** Twice as long as the AWS SDKs keep an idle connection. */
    private static final int IDLE_SECONDS = 120;

    private HttpFraming() {}

    public static ChannelPipeline addTo(Channel channel) {
        HttpDecoderConfig limits = new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES)
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                .setHeadersFactory(new CountedHeaders(DefaultHttpHeadersFactory.headersFactory()))
                .setTrailersFactory(new CountedHeaders(DefaultHttpHeadersFactory.trailersFactory()));
        return channel.pipeline().addLast(new IdleStateHandler(0, 0, IDLE_SECONDS), new HttpServerCodec(limits));
    }

    private record CountedHeaders(DefaultHttpHeadersFactory usual) implements HttpHeadersFactory {
        @Override
        public HttpHeaders newHeaders() {
            return new DefaultHttpHeaders(usual.getNameValidator(), usual.getValueValidator()) {
                @Override
                public HttpHeaders add(CharSequence name, Object value) {
                    if (size() >= MAX_HEADERS) {
                        throw new TooLongHttpHeaderException("A request may have at most " + MAX_HEADERS + " headers.");
                    }
                    return super.add(name, value);
                }
            };
        }

        @Override
        public HttpHeaders newEmptyHeaders() {
            return newHeaders();
        }
    }
}
