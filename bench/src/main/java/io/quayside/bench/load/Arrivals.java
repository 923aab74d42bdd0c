package io.quayside.bench.load;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The deliveries of one read from a socket, with the stamp of the first, which has waited longest. */
final class Arrivals implements AmqpWire.Reader {
    final byte[] stamp = new byte[Traffic.STAMP_BYTES];
    int count;
    private long begunTag;
    private long wholeTag;

    void readFrom(AmqpWire wire, boolean acknowledges) throws IOException {
        count = 0;
        wire.read(this);
        if (acknowledges && count > 0) {
            wire.acknowledge(wholeTag);
        }
    }

    @Override
    public void frame(int type, ByteBuffer buffer, int payload) {
        if (type == AmqpWire.METHOD && buffer.getInt(payload) == AmqpWire.DELIVER) {
            begunTag = buffer.getLong(payload + Integer.BYTES + 1 + buffer.get(payload + Integer.BYTES));
        } else if (type == AmqpWire.BODY) {
            wholeTag = begunTag;
            if (count++ == 0) {
                buffer.get(payload, stamp);
            }
        }
    }
}
