package io.quayside.bench.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.FullHttpRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Adds to {@link BareSqsServer} the work that no SQS server with authentication and sync can avoid: the digests of each
 * request's signature, and the MD5, the write and a shared sync for each send. It still parses no JSON, and has no queue.
 * For one event loop.
 */
@ChannelHandler.Sharable
final class RequiredSqsWork extends ChannelInboundHandlerAdapter {
    private static final int CANONICAL_REQUEST_BYTES = 256;
    private static final int STRING_TO_SIGN_BYTES = 128;
    private static final long MILLIS_UNTIL_SYNC = 1;
    private static final long FILE_BYTES = 64 << 20;

    private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    private final MessageDigest md5 = MessageDigest.getInstance("MD5");
    private final Mac hmac = Mac.getInstance("HmacSHA256");
    private final FileChannel file =
            FileChannel.open(Path.of("journal"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    private final ByteBuffer unwritten = ByteBuffer.allocateDirect(4 << 20);
    private final List<Runnable> afterSync = new ArrayList<>();

    RequiredSqsWork() throws GeneralSecurityException, IOException {
        hmac.init(new SecretKeySpec("key".getBytes(UTF_8), hmac.getAlgorithm()));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // After a failed sync the load gets no answers, and reports that.
    public void channelRead(ChannelHandlerContext context, Object input) {
        FullHttpRequest request = (FullHttpRequest) input;
        byte[] body = ByteBufUtil.getBytes(request.content());
        sha256.digest(body);
        sha256.digest(new byte[CANONICAL_REQUEST_BYTES]);
        hmac.doFinal(new byte[STRING_TO_SIGN_BYTES]);
        if (!request.headers().get("X-Amz-Target").startsWith("AmazonSQS.SendMessage")) {
            context.fireChannelRead(request);
            return;
        }
        md5.digest(body);
        unwritten.put(body);
        if (afterSync.isEmpty()) {
            context.executor().schedule(this::sync, MILLIS_UNTIL_SYNC, TimeUnit.MILLISECONDS);
        }
        afterSync.add(() -> context.fireChannelRead(request));
    }

    private void sync() {
        try {
            // Like the journal, it writes over its old file.
            file.position(file.position() % FILE_BYTES).write(unwritten.flip());
            file.force(false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        unwritten.clear();
        afterSync.forEach(Runnable::run);
        afterSync.clear();
    }
}
