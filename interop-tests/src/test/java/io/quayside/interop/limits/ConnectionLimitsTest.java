package io.quayside.interop.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.bench.VhostDefinitions;
import io.quayside.bench.load.LeanAmqpClient;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.Prerequisite;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.SmallHeapServer;
import io.quayside.testsupport.RawAmqp;
import io.quayside.testsupport.RawSocket;
import jakarta.jms.JMSContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sts.StsClient;

/** More connections than a small server can hold, and more in them. */
class ConnectionLimitsTest {
    private final List<AutoCloseable> clients = new ArrayList<>();

    private SmallHeapServer small;

    private <T extends AutoCloseable> T keep(T client) {
        clients.add(client);
        return client;
    }

    private void closeClients() throws Exception {
        for (AutoCloseable client : clients) {
            client.close();
        }
        clients.clear();
    }

    @AfterEach
    void stop() throws Exception {
        try {
            closeClients();
        } finally {
            small.close();
        }
    }

    @Test
    void stalledConnectionsAreClosedToMakeRoomForActiveOnes() throws Exception {
        small = new SmallHeapServer();

        RawAmqp firstInMidFrame = stallInMidFrame();
        for (int i = 0; i < 500; i++) {
            stallInMidFrame();
        }
        small.requireUnharmed();
        assertThat(firstInMidFrame.awaitConnectionClose()).startsWith("320").contains("stuck in mid-message");

        // Which limit they reach first depends on how many files the server may open.
        RawSocket firstInMidRequest = stallInMidRequest();
        for (int i = 0; i < 900; i++) {
            stallInMidRequest();
        }
        small.requireUnharmed();
        assertThat(firstInMidRequest.rest())
                .startsWith("HTTP/1.1 429")
                .containsAnyOf("stuck in mid-message", "have not logged in");
        closeClients();

        announceOnManyChannels();
        small.requireUnharmed();
    }

    private RawAmqp stallInMidFrame() throws IOException {
        RawAmqp raw = keep(RawAmqp.openWide(small.at.amqpPort()));
        raw.out.write(RawAmqp.encode((byte) RawAmqp.BODY, (short) 1, 130_000, new byte[129_000]));
        return raw;
    }

    private RawSocket stallInMidRequest() throws IOException {
        return keep(new RawSocket(small.at.httpPort())).send("GET /?" + "a".repeat(65_000));
    }

    private void announceOnManyChannels() throws IOException {
        RawAmqp raw = keep(RawAmqp.openWide(small.at.amqpPort()));
        ByteArrayOutputStream announcements = new ByteArrayOutputStream();
        for (int channel = 2; channel <= 400; channel++) {
            raw.method(channel, 20, 10, "");
            raw.await(20, 11);
            announcements.write(RawAmqp.announcement(channel, "any", 130_000, new byte[2]));
        }
        raw.out.write(announcements.toByteArray());
        assertThat(raw.awaitConnectionClose()).startsWith("506").contains("being sent at once");
    }

    @Test
    void aClientThatLeaksConsumersIsRefusedWhileOthersStillHaveRoom() throws Exception {
        small = new SmallHeapServer();
        String queue = QuaysideJar.uniqueName();
        small.aws.createQueue(queue);

        RawAmqp leaking = keep(RawAmqp.openWide(small.at.amqpPort()));
        for (int i = 0; i < 60_000; i++) {
            leaking.method(1, 60, 20, (short) 0, queue, "tidy", (byte) 8, 0);
            leaking.method(1, 60, 30, "tidy", (byte) 1);
        }
        // Just short of three quarters of the memory for connections.
        for (int i = 0; i < 70_700; i++) {
            leaking.method(1, 60, 20, (short) 0, queue, "", (byte) 8, 0);
        }
        leaking.method(2, 20, 10, "");
        leaking.await(20, 11);
        assertThatThrownBy(() -> {
                    try (Connection next = small.at.rabbit().newConnection()) {
                        for (int i = 0; i < next.getChannelMax(); i++) {
                            next.createChannel();
                        }
                    }
                })
                .rootCause()
                .hasMessageContaining("no room for another channel");
        assertThatThrownBy(() -> {
                    try (JMSContext next = small.at.jms().createContext()) {
                        for (int i = 0; i < 50; i++) {
                            next.createConsumer(next.createQueue(queue), "a = 1 OR ".repeat(1000) + "a = 1");
                        }
                    }
                })
                .hasMessageContaining("no room for another link");
        small.requireUnharmed();

        for (int i = 0; i < 5000; i++) {
            leaking.method(1, 60, 20, (short) 0, queue, "", (byte) 8, 0);
        }
        assertThat(leaking.awaitConnectionClose()).startsWith("530").contains("no room for another consumer");
    }

    @Test
    void leakedConnectionsLeaveRoomForTheChannelsOfEstablishedOnes() throws Exception {
        small = new SmallHeapServer();
        Connection first = keep(small.at.rabbit().newConnection());

        assertThatThrownBy(() -> {
                    while (true) {
                        keep(RawAmqp.openWide(small.at.amqpPort()));
                    }
                })
                .hasMessageContaining("connection limit");
        for (int i = 0; i < 200; i++) {
            first.createChannel();
        }
        small.requireUnharmed();
    }

    @Test
    void connectionsAreRefusedBeforeTheyTakeTheFilesThatStorageNeeds() throws Exception {
        Prerequisite.require(Files.isExecutable(Path.of("/bin/sh")), "A limit on open files needs a shell.");
        small = new SmallHeapServer("/bin/sh", "-c", "ulimit -n 400 && exec \"$@\"", "sh");

        for (int i = 0; i < 400; i++) {
            try (RawAmqp passing = RawAmqp.openWide(small.at.amqpPort())) {
                passing.method(1, 50, 10, (short) 0, "", (byte) 4, 0);
                passing.await(50, 11);
            }
        }
        await().untilAsserted(() -> assertThat(small.management.json("queues")).hasSize(1));

        RawSocket firstSilent = keep(new RawSocket(small.at.httpPort()));
        for (int i = 0; i < 500; i++) {
            keep(new RawSocket(small.at.httpPort()));
        }
        assertThat(firstSilent.rest()).startsWith("HTTP/1.1 429").contains("too many connections have not logged in");
        // Once a later connection is served, none of those is still to be accepted and to push out a login below.
        try (StsClient later = small.aws.sts()) {
            later.getCallerIdentity();
        }
        assertThatThrownBy(() -> {
                    while (true) {
                        keep(RawAmqp.openWide(small.at.amqpPort()));
                    }
                })
                .hasMessageContaining("user 'guest' has its share of the server's open files");

        assertThatThrownBy(() -> small.at.rabbit().newConnection())
                .rootCause()
                .hasMessageContaining("reply-code=530, reply-text=NOT_ALLOWED - connection limit");
        assertThatThrownBy(() -> keep(small.at.jms().createContext()).start()).hasMessageContaining("connection limit");
        try (AwsClients late = new AwsClients(small.at, "guest")) {
            assertThat(AwsClients.error(late.sqs::listQueues)).startsWith("429 RequestThrottled The connection limit");
            assertThat(small.management.json("connections")).hasSizeGreaterThan(280);
            small.requireUnharmed();

            closeClients();
            await().ignoreExceptions().untilAsserted(late.sqs::listQueues);
        }
    }

    @Test
    void theLargestMessagePassesWhileQueuesHoldAllTheMemoryTheyCan() throws Exception {
        small = new SmallHeapServer();
        small.management.load(VhostDefinitions.named(List.of("a", "b", "c")));
        for (String vhost : List.of("a", "b", "c")) {
            assertThatThrownBy(() -> {
                        LeanAmqpClient greedy = keep(new LeanAmqpClient(small.at, vhost, 64 << 10));
                        for (int queue = 0; ; queue++) {
                            greedy.declareQueue("q" + queue, Map.of());
                            if (queue % 100 == 0) {
                                greedy.sync("q0");
                            }
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
        assertThat(small.management.json("memory").path("common_free_bytes").asLong())
                .isLessThan(4 << 20);
        byte[] largest = new byte[7 << 20];

        Channel channel = keep(small.at.rabbit().newConnection()).createChannel();
        String queue = channel.queueDeclare().getQueue();
        channel.confirmSelect();
        channel.basicPublish("", queue, null, largest);
        channel.waitForConfirmsOrDie(60_000);

        assertThat(await().until(() -> channel.basicGet(queue, true), Objects::nonNull)
                        .getBody())
                .hasSameSizeAs(largest);
    }
}
