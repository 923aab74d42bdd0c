package io.quayside.core.journal;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.ReturnHistoryCodec;
import io.quayside.core.message.ReturnHistory;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The stored form of a page of leased, delayed or returned entries: their slots, and four more numbers for each. If any entry has a {@link ReturnHistory}, the histories of all follow, packed into more numbers. */
public final class HeldPageCodec {
    private static final int NUMBERS_PER_ENTRY = 4;
    private static final long DELIVERED = 1L << Integer.SIZE;

    public static final int BYTES_PER_ENTRY = PageSlots.SLOT_BYTES + NUMBERS_PER_ENTRY * Long.BYTES;

    private HeldPageCodec() {}

    /** @param entries in the order of their ids */
    public static PageSlots of(List<Fact.EntryKept> entries, boolean journaled) {
        PageSlots slots = new PageSlots(entries.size());
        LongBuffer histories = packHistories(entries);
        long[] numbers = new long[entries.size() * NUMBERS_PER_ENTRY + histories.remaining()];
        int at = 0;
        for (Fact.EntryKept entry : entries) {
            slots.add(
                    entry.messageId(),
                    entry.expiry(),
                    entry.fingerprint(),
                    entry.size(),
                    entry.bodyBytes(),
                    journaled,
                    entry.group());
            numbers[at++] = entry.hiddenUntil();
            numbers[at++] = entry.failures() | (entry.delivered() ? DELIVERED : 0);
            numbers[at++] = entry.token();
            numbers[at++] = entry.firstLeasedAt();
        }
        histories.get(numbers, at, histories.remaining());
        return slots.withNumbers(numbers);
    }

    private static LongBuffer packHistories(List<Fact.EntryKept> entries) {
        if (entries.stream().allMatch(entry -> entry.returns().isEmpty())) {
            return LongBuffer.allocate(0);
        }
        byte[] bytes = new Encoder()
                .list(entries, (out, entry) -> ReturnHistoryCodec.write(out, entry.returns()))
                .toArray();
        return ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + Long.BYTES - 1))
                .asLongBuffer();
    }

    private static List<ReturnHistory> unpackHistories(PageSlots slots) {
        int from = slots.length() * NUMBERS_PER_ENTRY;
        int count = slots.numbers().length - from;
        if (count == 0) {
            return Collections.nCopies(slots.length(), ReturnHistory.NONE);
        }
        ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES);
        bytes.asLongBuffer().put(slots.numbers(), from, count);
        return new Decoder(bytes.array()).list(ReturnHistoryCodec::read);
    }

    public static List<Fact.EntryKept> entries(long queueId, int lane, PageSlots slots) {
        long[] numbers = slots.numbers();
        List<ReturnHistory> histories = unpackHistories(slots);
        return IntStream.range(0, slots.length())
                .mapToObj(slot -> new Fact.EntryKept(
                        queueId,
                        slots.id(slot),
                        lane,
                        slots.size(slot),
                        slots.bodyBytes(slot),
                        slots.fingerprint(slot),
                        slots.group(slot),
                        slots.expiry(slot),
                        numbers[slot * NUMBERS_PER_ENTRY],
                        (numbers[slot * NUMBERS_PER_ENTRY + 1] & DELIVERED) != 0,
                        (int) numbers[slot * NUMBERS_PER_ENTRY + 1],
                        numbers[slot * NUMBERS_PER_ENTRY + 2],
                        numbers[slot * NUMBERS_PER_ENTRY + 3],
                        histories.get(slot)))
                .toList();
    }
}
