package io.quayside.admin;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.Broker;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets up each accepted connection to the management port. */
public final class AdminDoor extends ChannelInitializer<Channel> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminDoor.class);

    private final Broker broker;
    private final Executor worker;

    /** @param worker runs the calls, which may block */
    public AdminDoor(Broker broker, Executor worker) {
        this.broker = broker;
        this.worker = worker;
    }

    @Override
    protected void initChannel(Channel channel) {
        BasicLogin login = new BasicLogin(broker.gatekeeper());
        // Parsed, JSON takes several times its size.
        int maxRequestBytes = broker.maxBodyBytes() / 2;
        channel.pipeline()
                .addLast(
                        new HttpServerCodec(),
                        login,
                        new HttpObjectAggregator(maxRequestBytes, true),
                        new Calls(login));
    }

    private final class Calls extends SimpleChannelInboundHandler<FullHttpRequest> {
        private final BasicLogin login;

        Calls(BasicLogin login) {
            this.login = login;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            ManagementApi.Call call = new ManagementApi.Call(
                    login.user(),
                    request.method() + " " + new QueryStringDecoder(request.uri()).rawPath(),
                    "application/json".equalsIgnoreCase(String.valueOf(HttpUtil.getMimeType(request))),
                    ByteBufUtil.getBytes(request.content()));
            worker.execute(() -> answer(call).send(context));
        }

        private Answer answer(ManagementApi.Call call) {
            try {
                return new ManagementApi(broker).answer(call);
            } catch (RuntimeException e) {
                LOG.error("A management call failed", e);
                return Answer.error(
                        HttpResponseStatus.INTERNAL_SERVER_ERROR, "internal_error", "The server's log says why");
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
