package io.quayside.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConnectionLimiterTest {
    /** Of which 2 may be unauthenticated. */
    private static final int SOCKETS = 16;

    private final MemoryTree memory =
            new MemoryTree(MemoryPlan.ofHeap(64 << 20).withLimit(Budget.SOCKET_BUFFERS, 100_000));
    private final ConnectionLimiter limiter = new ConnectionLimiter(memory, SOCKETS);
    private final List<ClientChannel> clients = new ArrayList<>();
    private final List<String> evictions = new ArrayList<>();

    private ClientChannel connect() {
        ClientChannel client = new ClientChannel(limiter.limiting(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                ((ByteBuf) input).release();
            }

            @Override
            public void userEventTriggered(ChannelHandlerContext context, Object event) {
                evictions.add(((ConnectionPermit.Eviction) event).reason());
            }
        }));
        clients.add(client);
        return client;
    }

    private ClientChannel logIn() {
        ClientChannel client = connect();
        assertThat(ConnectionPermit.of(client).admit("user " + clients.size(), null))
                .isEmpty();
        return client;
    }

    @AfterEach
    void closingReleasesAllMemory() {
        clients.forEach(ClientChannel::finishAndReleaseAll);
        assertThat(List.of(Budget.LOGINS, Budget.CONNECTIONS, Budget.SOCKET_BUFFERS))
                .allMatch(budget -> memory.usedBytes(budget) == 0);
    }

    @Test
    void unauthenticatedConnectionsPushOutOnlyTheOldestOfTheirKind() {
        logIn();
        connect();
        connect();
        connect();

        clients.forEach(ClientChannel::runPendingTasks);

        assertThat(clients).extracting(Channel::isOpen).containsExactly(true, false, true, true);
        assertThat(evictions).singleElement().asString().contains("have not logged in");
    }

    @Test
    void aLoginPastTheLimitOnSocketsIsRefusedUntilAConnectionCloses() {
        for (int i = 0; i < SOCKETS - 2; i++) {
            logIn();
        }
        ConnectionPermit late = ConnectionPermit.of(connect());
        assertThat(late.admit("late", null).orElseThrow()).contains("connection limit (14)");

        clients.get(0).finishAndReleaseAll();

        assertThat(late.admit("late", null)).isEmpty();
    }

    @Test
    void aConnectionThatLeaksChannelsLeavesRoomForOtherConnections() {
        ConnectionPermit leaking = ConnectionPermit.of(logIn());
        Optional<String> refusal = Optional.empty();
        while (refusal.isEmpty()) {
            refusal = leaking.acquire(MemoryCost.CHANNEL, 1);
        }

        assertThat(refusal.get()).contains("no room for another channel");
        assertThat(ConnectionPermit.of(logIn()).acquire(MemoryCost.CHANNEL, 100))
                .isEmpty();
    }

    @Test
    void whenBuffersPassTheirLimitTheLongestStalledConnectionIsClosed() {
        ClientChannel progressing = logIn();
        ClientChannel stalled = logIn();
        progressing.receive("x".repeat(40_000));
        stalled.receive("x".repeat(40_000));
        ConnectionPermit.of(progressing).setBufferedInput(40_000);

        logIn().receive("x".repeat(40_000));
        stalled.runPendingTasks();

        assertThat(clients).extracting(Channel::isOpen).containsExactly(true, false, true);
        assertThat(evictions).containsExactly(StalledConnections.STUCK);
    }

    @Test
    void aTunnelIsChargedToItsClientUntilItCloses() {
        ClientChannel client = logIn();
        ClientChannel tunnel = new ClientChannel(new ChannelInboundHandlerAdapter());
        Forwarder cluster = (loop, vhost, listener, origin) -> CompletableFuture.completedFuture(tunnel);
        long before = memory.usedBytes(Budget.CONNECTIONS);

        assertThat(cluster.forClient(client)
                        .open(client.eventLoop(), "/", Forwarder.ListenerType.AMQP, ClientOrigin.of(client)))
                .isCompleted();
        assertThat(memory.usedBytes(Budget.CONNECTIONS)).isEqualTo(before + MemoryCost.TUNNEL.bytes);

        tunnel.finishAndReleaseAll();
        assertThat(memory.usedBytes(Budget.CONNECTIONS)).isEqualTo(before);
    }
}
