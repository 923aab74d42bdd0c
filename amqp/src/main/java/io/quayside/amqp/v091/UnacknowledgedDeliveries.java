package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Receipt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel's unacknowledged deliveries, in the order of their tags. Every delivery passes through here, and sorted arrays
 * need no object for each. A removal leaves a gap, and the gaps are closed when the arrays are full.
 */
final class UnacknowledgedDeliveries {
    private static final int MIN_CAPACITY = 16;

    private long[] tags = {};
    private @Nullable Receipt[] receipts = {};
    private int first;
    private int end;
    private int size;

    record Tagged(long tag, Receipt receipt) {}

    /** @param tag higher than all the tags here */
    void add(long tag, Receipt receipt) {
        if (end == tags.length) {
            moveToNewArrays();
        }
        tags[end] = tag;
        receipts[end++] = receipt;
        size++;
    }

    boolean contains(long tag) {
        int index = indexOf(tag);
        return index >= 0 && receipts[index] != null;
    }

    /** The tag must be here. */
    Tagged remove(long tag) {
        return removeAt(indexOf(tag));
    }

    /** Removes the delivery with this tag and all earlier deliveries, and returns them in order. */
    List<Tagged> removeUpTo(long tag) {
        List<Tagged> removed = new ArrayList<>();
        while (first < end && tags[first] <= tag) {
            removed.add(removeAt(first));
        }
        return removed;
    }

    /** Puts back deliveries that have been removed. */
    void restore(List<Tagged> removed) {
        List<Tagged> all = new ArrayList<>(removeUpTo(Long.MAX_VALUE));
        all.addAll(removed);
        all.sort(Comparator.comparingLong(Tagged::tag));
        all.forEach(delivery -> add(delivery.tag(), delivery.receipt()));
    }

    private int indexOf(long tag) {
        return Arrays.binarySearch(tags, first, end, tag);
    }

    private Tagged removeAt(int index) {
        Tagged removed = new Tagged(tags[index], requireNonNull(receipts[index]));
        receipts[index] = null;
        size--;
        while (first < end && receipts[first] == null) {
            first++;
        }
        return removed;
    }

    private void moveToNewArrays() {
        long[] newTags = new long[Math.max(MIN_CAPACITY, 2 * size)];
        @Nullable Receipt[] newReceipts = new Receipt[newTags.length];
        int count = 0;
        for (int index = first; index < end; index++) {
            if (receipts[index] != null) {
                newTags[count] = tags[index];
                newReceipts[count++] = receipts[index];
            }
        }
        tags = newTags;
        receipts = newReceipts;
        first = 0;
        end = count;
    }
}
