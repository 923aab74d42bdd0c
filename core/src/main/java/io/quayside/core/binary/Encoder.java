package io.quayside.core.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Writes numbers and strings into a growing array. {@link Decoder} reads them back. */
public final class Encoder {
    private byte[] bytes;
    private int length;

    public Encoder() {
        this(128);
    }

    public Encoder(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    /** Seven bits a byte, low bits first, so small non-negative numbers are short. */
    public Encoder number(long value) {
        reserve(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[length++] = (byte) rest;
        return this;
    }

    /** Always eight bytes: for random bits, which {@link #number} would lengthen. */
    public Encoder bits(long value) {
        reserve(Long.BYTES);
        for (int shift = 56; shift >= 0; shift -= 8) {
            bytes[length++] = (byte) (value >>> shift);
        }
        return this;
    }

    public Encoder uuid(UUID value) {
        return bits(value.getMostSignificantBits()).bits(value.getLeastSignificantBits());
    }

    public Encoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public Encoder bytes(byte[] value) {
        return number(value.length).raw(value);
    }

    /** Writes the two arrays as one. */
    public Encoder bytes(byte[] first, byte[] second) {
        return number(first.length + (long) second.length).raw(first).raw(second);
    }

    private Encoder raw(byte[] value) {
        reserve(value.length);
        System.arraycopy(value, 0, bytes, length, value.length);
        length += value.length;
        return this;
    }

    /** Most texts and lists of a stored message are empty, so this method and {@link #list} allocate nothing for those. */
    public Encoder text(String value) {
        return value.isEmpty() ? number(0) : bytes(value.getBytes(UTF_8));
    }

    public <T> Encoder list(Collection<T> items, BiConsumer<Encoder, T> item) {
        if (items.isEmpty()) {
            return number(0);
        }
        number(items.size());
        for (T each : items) {
            item.accept(this, each);
        }
        return this;
    }

    public int length() {
        return length;
    }

    /** The bytes written so far, without copying them. */
    public ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, length);
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }

    private void reserve(int more) {
        if (bytes.length - length < more) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
        }
    }
}
