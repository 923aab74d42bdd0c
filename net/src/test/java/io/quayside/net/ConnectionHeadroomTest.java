package io.quayside.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelInboundHandlerAdapter;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What is left for others once a user or a vhost has opened all that it can. */
class ConnectionHeadroomTest {
    private final MemoryTree memory = new MemoryTree(MemoryPlan.ofHeap(16 << 20));
    private final Map<ClientChannel, ConnectionPermit> clients = new LinkedHashMap<>();
    private ConnectionLimiter limiter = new ConnectionLimiter(memory, 1_000_000);
    private String refusal = "";

    private boolean logIn(String user, String vhost) {
        ClientChannel client = new ClientChannel(limiter.limiting(new ChannelInboundHandlerAdapter()));
        refusal = ConnectionPermit.of(client).admit(user, vhost).orElse("");
        if (refusal.isEmpty()) {
            clients.put(client, ConnectionPermit.of(client));
        } else {
            client.finishAndReleaseAll();
        }
        return refusal.isEmpty();
    }

    private int connectUntilRefused(Supplier<String> user, String vhost) {
        int admitted = 0;
        while (logIn(user.get(), vhost)) {
            admitted++;
        }
        return admitted;
    }

    /** Spreads the channels over all connections, so that none of them counts as leaking. */
    private void openChannelsUntilRefused() {
        for (refusal = ""; refusal.isEmpty(); ) {
            clients.values()
                    .forEach(permit -> permit.acquire(MemoryCost.CHANNEL, 1).ifPresent(why -> refusal = why));
        }
    }

    @AfterEach
    void closingReleasesAllMemory() {
        clients.keySet().forEach(ClientChannel::finishAndReleaseAll);
        assertThat(memory.usedBytes(Budget.CONNECTIONS)).isZero();
    }

    @Test
    void oneUserGetsNearlyAllSocketsAndEachLaterUserAndVhostStillGetsSome() {
        limiter = new ConnectionLimiter(memory, 731);
        assertThat(limiter.maxSockets()).isEqualTo(640);

        assertThat(connectUntilRefused(() -> "greedy", "a")).isEqualTo(600);
        assertThat(refusal).startsWith("connection limit (600) is reached: user 'greedy' has its share");
        assertThat(logIn("greedy", "b")).isFalse();
        assertThat(limiter.hasRoom()).isTrue();

        assertThat(connectUntilRefused(() -> "second", "a")).isEqualTo(20);
        assertThat(connectUntilRefused(() -> "user " + clients.size(), "a")).isEqualTo(10);
        assertThat(refusal).contains("vhost 'a' has its share");
        assertThat(connectUntilRefused(() -> "neighbour", "b")).isEqualTo(5);
    }

    @Test
    void oneUsersConnectionsAndChannelsLeaveMemoryForOthers() {
        connectUntilRefused(() -> "greedy", "a");
        long connectionBytes = memory.usedBytes(Budget.CONNECTIONS);
        assertThat(connectionBytes).isGreaterThan(memory.plan().limitBytes(Budget.CONNECTIONS) * 87 / 100);

        openChannelsUntilRefused();
        assertThat(memory.usedBytes(Budget.CONNECTIONS)).isGreaterThan(connectionBytes);
        assertThat(refusal).contains("no room for another channel: user 'greedy' has its share");

        assertThat(connectUntilRefused(() -> "second", "a")).isGreaterThan(30);
        assertThat(connectUntilRefused(() -> "neighbour", "b")).isGreaterThan(15);
    }

    @Test
    void aVhostOfManyUsersLeavesMemoryForOtherVhosts() {
        connectUntilRefused(() -> "user " + clients.size(), "a");
        openChannelsUntilRefused();

        assertThat(refusal).contains("vhost 'a' has its share");
        assertThat(connectUntilRefused(() -> "neighbour", "b")).isGreaterThan(5);
    }

    @Test
    void othersCanConnectThoughQueuesHaveSinceTakenTheRestOfTheMemory() {
        connectUntilRefused(() -> "greedy", "a");
        MemoryAccount queues = memory.open(Budget.TOPOLOGY);
        queues.set(queues.allowance());

        assertThat(logIn("greedy", "a")).isFalse();
        assertThat(connectUntilRefused(() -> "second", "a")).isGreaterThan(20);
        assertThat(connectUntilRefused(() -> "neighbour", "b")).isGreaterThan(15);
    }
}
