package io.quayside.core.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** Reads what an {@link Encoder} wrote. Its input has passed a checksum, so it is trusted. */
public final class Decoder {
    private final ByteBuffer in;

    public Decoder(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    public boolean hasMore() {
        return in.hasRemaining();
    }

    public long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public int smallNumber() {
        return Math.toIntExact(number());
    }

    public long bits() {
        return in.getLong();
    }

    public UUID uuid() {
        return new UUID(bits(), bits());
    }

    public boolean flag() {
        return number() != 0;
    }

    public byte[] bytes() {
        return take(smallNumber());
    }

    /** Everything that has not been read yet. */
    public byte[] rest() {
        return take(in.remaining());
    }

    public String text() {
        int length = smallNumber();
        return length == 0 ? "" : new String(take(length), UTF_8);
    }

    public <T> List<T> list(Function<Decoder, T> item) {
        int count = smallNumber();
        if (count == 0) {
            return List.of();
        }
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(item.apply(this));
        }
        return items;
    }

    private byte[] take(int length) {
        byte[] value = new byte[length];
        in.get(value);
        return value;
    }
}
