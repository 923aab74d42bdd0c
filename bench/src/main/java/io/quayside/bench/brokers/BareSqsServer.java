package io.quayside.bench.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AttributeKey;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;

/**
 * The least that a Netty server can do for the SQS load: it decodes each HTTP request, drops the body, and answers with
 * ready-made bytes as long as Quayside's answer. It checks, parses, digests and stores nothing.
 */
@ChannelHandler.Sharable
public final class BareSqsServer extends SimpleChannelInboundHandler<HttpObject> {
    private static final AttributeKey<ByteBuf> ANSWER = AttributeKey.valueOf("answer");
    private static final int MAX_REQUEST_BYTES = 64 << 10;
    private static final String ID = new UUID(0, 0).toString();
    private static final String MD5 = "0".repeat(32);
    private static final String HANDLE = "0".repeat(56);

    private final Map<String, ByteBuf> answers;

    private BareSqsServer(int batch, int bodyBytes) {
        String sent = "'MessageId':'" + ID + "','MD5OfMessageBody':'" + MD5 + "'";
        String message = "{'MessageId':'" + ID + "','Body':'" + "0".repeat(bodyBytes) + "','MD5OfBody':'" + MD5
                + "','ReceiptHandle':'" + HANDLE + "'}";
        answers = Map.of(
                "AmazonSQS.CreateQueue", response("{}"),
                "AmazonSQS.SendMessage", response("{" + sent + "}"),
                "AmazonSQS.SendMessageBatch", response(list("Successful", batch, "{'Id':'0'," + sent + "}")),
                "AmazonSQS.ReceiveMessage", response(list("Messages", batch, message)),
                "AmazonSQS.DeleteMessage", response("{}"),
                "AmazonSQS.DeleteMessageBatch", response(list("Successful", batch, "{'Id':'0'}")));
    }

    public static BrokerProcess start(int batch, int bodyBytes, boolean doesRequiredWork) throws IOException {
        return new BareServerProcess(BareSqsServer.class, batch, bodyBytes, doesRequiredWork);
    }

    /** The arguments are the port, the messages in a batch, the bytes in a body, and whether to do the {@link RequiredSqsWork}. */
    public static void main(String[] arguments) throws GeneralSecurityException, IOException {
        RequiredSqsWork work = Boolean.parseBoolean(arguments[3]) ? new RequiredSqsWork() : null;
        BareSqsServer server = new BareSqsServer(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
        new ServerBootstrap()
                .group(new MultiThreadIoEventLoopGroup(
                        1, Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory()))
                .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel connection) {
                        connection.pipeline().addLast(new HttpRequestDecoder());
                        if (work != null) {
                            connection.pipeline().addLast(new HttpObjectAggregator(MAX_REQUEST_BYTES), work);
                        }
                        connection.pipeline().addLast(server);
                    }
                })
                .bind(Endpoints.HOST, Integer.parseInt(arguments[0]))
                .syncUninterruptibly();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write ends the load, which reports it.
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (part instanceof HttpRequest request) {
            context.channel().attr(ANSWER).set(answers.get(request.headers().get("X-Amz-Target")));
        }
        if (part instanceof LastHttpContent) {
            context.writeAndFlush(context.channel().attr(ANSWER).get().retainedDuplicate(), context.voidPromise());
        }
    }

    /** The load ends by resetting its connections. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }

    private static String list(String name, int count, String item) {
        return "{'" + name + "':[" + String.join(",", Collections.nCopies(count, item)) + "]}";
    }

    /** @param json with single quotes */
    private static ByteBuf response(String json) {
        String whole = "HTTP/1.1 200 OK\r\ncontent-type: application/x-amz-json-1.0\r\ncontent-length: " + json.length()
                + "\r\ndate: Thu, 01 Jan 1970 00:00:00 GMT\r\nx-amzn-RequestId: " + ID + "\r\n\r\n"
                + json.replace('\'', '"');
        return Unpooled.directBuffer().writeBytes(whole.getBytes(UTF_8));
    }
}
