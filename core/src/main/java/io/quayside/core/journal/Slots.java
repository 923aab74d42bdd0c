package io.quayside.core.journal;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The fixed-size entries of one page, in the order of their message ids. */
public final class Slots {
    public static final int SLOT_BYTES = 24;

    private static final int WORDS = 3;
    private static final long JOURNALED = 1L << 32;
    private static final long REMOVED = 1L << 33;
    private static final int BODY_BYTES_SHIFT = 34;

    /** For each slot: the message's id, its expiry, and its size, flags and body's size. */
    private long[] words;

    private int length;

    public Slots(int capacity) {
        words = new long[capacity * WORDS];
    }

    static Slots decode(byte[] bytes) {
        Slots slots = new Slots(bytes.length / SLOT_BYTES);
        ByteBuffer.wrap(bytes).asLongBuffer().get(slots.words);
        slots.length = bytes.length / SLOT_BYTES;
        return slots;
    }

    /** Removed slots are left out. */
    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(length * SLOT_BYTES);
        for (int slot = 0; slot < length; slot++) {
            if (!isRemoved(slot)) {
                out.putLong(id(slot)).putLong(expiresAt(slot)).putLong(sizeAndFlags(slot));
            }
        }
        return out.hasRemaining() ? Arrays.copyOf(out.array(), out.position()) : out.array();
    }

    public void add(long id, long expiresAt, int size, int bodyBytes, boolean journaled) {
        int at = length++ * WORDS;
        if (at == words.length) {
            words = Arrays.copyOf(words, Math.max(WORDS, 2 * at));
        }
        words[at] = id;
        words[at + 1] = expiresAt;
        words[at + 2] = size | (journaled ? JOURNALED : 0) | ((long) bodyBytes << BODY_BYTES_SHIFT);
    }

    /** The slot of a message that has not been removed, or -1. */
    public int find(long id) {
        int low = 0;
        int high = length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (id(middle) < id) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < length && id(low) == id && !isRemoved(low) ? low : -1;
    }

    public void remove(int slot) {
        words[slot * WORDS + 2] |= REMOVED;
    }

    /** The number of slots, removed ones too. */
    public int length() {
        return length;
    }

    public long heapBytes() {
        return (long) words.length * Long.BYTES;
    }

    public long id(int slot) {
        return words[slot * WORDS];
    }

    public long expiresAt(int slot) {
        return words[slot * WORDS + 1];
    }

    public int size(int slot) {
        return (int) sizeAndFlags(slot);
    }

    public int bodyBytes(int slot) {
        return (int) (sizeAndFlags(slot) >>> BODY_BYTES_SHIFT);
    }

    public boolean isJournaled(int slot) {
        return (sizeAndFlags(slot) & JOURNALED) != 0;
    }

    public boolean isRemoved(int slot) {
        return (sizeAndFlags(slot) & REMOVED) != 0;
    }

    private long sizeAndFlags(int slot) {
        return words[slot * WORDS + 2];
    }
}
