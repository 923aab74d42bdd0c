package io.quayside.core.state;

import io.quayside.core.disk.IdRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Says which pages may hold a deduplication id, at five bytes of heap for each id. Ids end in roughly the order in which they came,
 * so they are indexed in generations, and a whole generation is dropped once its last page has expired.
 */
final class DeduplicationIndex {
    /** Just under a megabyte of slots. The garbage collector would round a larger array up to two megabytes. */
    private static final int MOST_SLOTS = 262_000;

    private static final int LEAST_SLOTS = 4096;
    private static final int PAGE_BITS = 9;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
    private static final int PAGE_BYTES = 80;

    /** The oldest first. */
    private final Deque<Generation> generations = new ArrayDeque<>();

    /**
     * @param until when the last of the page's ids expires
     * @param sequences spans the sequence numbers of the page's messages
     */
    record StoredPage(long pageId, long until, int ids, IdRange sequences) {}

    /** An open-addressed table. A slot that is not 0 holds 23 bits of an id's hash, and the number of its page. */
    private static final class Generation {
        final int[] slots;
        final List<StoredPage> pages = new ArrayList<>();
        int ids;
        long until;

        Generation(int slotCount) {
            slots = new int[slotCount];
        }

        boolean hasRoomFor(int moreIds) {
            return pages.size() <= PAGE_MASK && ids + moreIds <= slots.length * 4L / 5;
        }

        void add(StoredPage page, long[] hashes) {
            for (long hash : hashes) {
                int slot = home(hash);
                while (slots[slot] != 0) {
                    slot = after(slot);
                }
                slots[slot] = fingerprint(hash) | pages.size();
            }
            pages.add(page);
            ids += hashes.length;
            until = Math.max(until, page.until());
        }

        void find(long hash, long now, List<Long> pageIds) {
            for (int slot = home(hash); slots[slot] != 0; slot = after(slot)) {
                if ((slots[slot] & ~PAGE_MASK) == fingerprint(hash)
                        && pages.get(slots[slot] & PAGE_MASK).until() > now) {
                    pageIds.add(pages.get(slots[slot] & PAGE_MASK).pageId());
                }
            }
        }

        private int home(long hash) {
            return (int) (((hash >>> Integer.SIZE) * slots.length) >>> Integer.SIZE);
        }

        private int after(int slot) {
            return slot + 1 == slots.length ? 0 : slot + 1;
        }

        private static int fingerprint(long hash) {
            int bits = (int) hash & ~PAGE_MASK;
            return bits == 0 ? PAGE_MASK + 1 : bits;
        }
    }

    /**
     * Each new generation is as large as all earlier ones together. So a few ids take little memory, and many ids take
     * few lookups.
     */
    void add(StoredPage page, long[] hashes) {
        if (generations.isEmpty() || !generations.getLast().hasRoomFor(hashes.length)) {
            long slotsSoFar =
                    generations.stream().mapToLong(each -> each.slots.length).sum();
            generations.add(new Generation((int) Math.max(LEAST_SLOTS, Math.min(MOST_SLOTS, slotsSoFar))));
        }
        generations.getLast().add(page, hashes);
    }

    boolean isEmpty() {
        return generations.isEmpty();
    }

    /** Nearly always empty if no page holds the id. */
    List<Long> pagesThatMayHold(long hash, long now) {
        List<Long> pageIds = new ArrayList<>(0);
        for (Generation generation : generations) {
            generation.find(hash, now, pageIds);
        }
        return pageIds;
    }

    Stream<StoredPage> pagesInForce(long now) {
        return generations.stream().flatMap(each -> each.pages.stream()).filter(page -> page.until() > now);
    }

    /** Ends the pages whose sequence numbers fail the test before their time. */
    void expireUnless(Predicate<IdRange> isNeeded) {
        for (Generation generation : generations) {
            generation.pages.replaceAll(page -> page.until() == 0 || isNeeded.test(page.sequences())
                    ? page
                    : new StoredPage(page.pageId(), 0, page.ids(), page.sequences()));
            generation.until =
                    generation.pages.stream().mapToLong(StoredPage::until).max().orElse(0);
        }
    }

    void forgetExpired(long now) {
        generations.removeIf(generation -> generation.until <= now);
    }

    long heapBytes() {
        long bytes = 0;
        for (Generation generation : generations) {
            bytes += (long) generation.slots.length * Integer.BYTES + (long) generation.pages.size() * PAGE_BYTES;
        }
        return bytes;
    }
}
