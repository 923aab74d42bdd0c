package io.quayside.amqp.v10;

import io.quayside.amqp.AmqpListener;
import io.quayside.net.Forwarder;
import io.quayside.testsupport.LoopbackServer;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** A server in this JVM, and a raw client that has connected to it and sent nothing. */
abstract class RawClientCase {
    static final int SENDER = 0;
    static final int RECEIVER = 1;
    static final byte[] TAG = {1};

    @AutoClose
    final LoopbackServer server = new LoopbackServer(broker -> new AmqpListener(broker, Forwarder.NONE, "test"));

    RawAmqp10 client;

    @BeforeEach
    void connect() throws IOException {
        client = new RawAmqp10(server.port());
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }
}
