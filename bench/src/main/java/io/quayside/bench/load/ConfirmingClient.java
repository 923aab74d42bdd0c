package io.quayside.bench.load;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Map;

/** A publisher over AMQP 0-9-1 that waits for each confirm before it publishes again. */
public final class ConfirmingClient implements AutoCloseable {
    private final LeanAmqpClient wire;
    private final long[] confirmed;
    private long sent;

    public ConfirmingClient(Endpoints at) throws IOException {
        wire = new LeanAmqpClient(at);
        confirmed = AmqpClients.confirms(wire, true);
    }

    /** Returns once a persistent message of this size is confirmed. */
    public void publish(String queue, int bytes) throws IOException {
        wire.write(LeanAmqpClient.message("", queue, true, Map.of(), Traffic.body(bytes)));
        wire.flush();
        sent++;
        while (confirmed[0] < sent) {
            AmqpClients.readConfirms(wire, confirmed);
        }
    }

    @Override
    public void close() throws IOException {
        wire.close();
    }
}
