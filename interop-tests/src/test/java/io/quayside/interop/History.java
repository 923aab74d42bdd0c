package io.quayside.interop;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** What clients sent, were told and got, and whether a sound broker could have done that. Thread-safe. */
final class History {
    static final String WORK = "work";
    static final String FIFO = "ordered.fifo";
    static final List<String> FAN = List.of("left", "right");

    private final Map<Copy, Boolean> sentAndConfirmed = new ConcurrentHashMap<>();
    private final Map<Copy, List<Receipt>> receipts = new ConcurrentHashMap<>();
    private final Map<Copy, List<Long>> deletions = new ConcurrentHashMap<>();
    private final AtomicLong confirmed = new AtomicLong();

    /** A body is its producer's name, a colon and a rising number. In the FIFO queue that name is its group. */
    private record Copy(String queue, String body) {
        String producer() {
            return body.split(":", 2)[0];
        }

        long number() {
            return Long.parseLong(body.split(":", 2)[1]);
        }
    }

    /** The client asked at one time, and had the message at another. */
    private record Receipt(long askedAt, long gotAt) {}

    void sending(List<String> queues, String body) {
        queues.forEach(queue -> sentAndConfirmed.putIfAbsent(new Copy(queue, body), false));
    }

    void confirmed(List<String> queues, String body) {
        queues.forEach(queue -> sentAndConfirmed.put(new Copy(queue, body), true));
        confirmed.incrementAndGet();
    }

    /** Those of one answer must be told in its order. */
    void received(String queue, String body, long askedAt) {
        receipts.computeIfAbsent(new Copy(queue, body), first -> new CopyOnWriteArrayList<>())
                .add(new Receipt(askedAt, System.nanoTime()));
    }

    /** The broker has confirmed that it is gone. */
    void deleted(String queue, String body) {
        deletions
                .computeIfAbsent(new Copy(queue, body), first -> new CopyOnWriteArrayList<>())
                .add(System.nanoTime());
    }

    long confirmedCount() {
        return confirmed.get();
    }

    /** For when the queues are empty. */
    List<String> violations() {
        List<String> found = new ArrayList<>();
        sentAndConfirmed.forEach((copy, isConfirmed) -> {
            if (isConfirmed && !receipts.containsKey(copy)) {
                found.add("lost: " + copy);
            }
        });
        receipts.forEach((copy, all) -> {
            List<Long> deletedAt = deletions.getOrDefault(copy, List.of());
            if (!sentAndConfirmed.containsKey(copy)) {
                found.add("never sent: " + copy);
            } else if (deletedAt.size() > 1) {
                found.add("deleted twice: " + copy);
            } else if (deletedAt.stream()
                    .anyMatch(at -> all.stream().anyMatch(receipt -> receipt.askedAt() - at > 0))) {
                found.add("back after its delete: " + copy);
            } else if (FAN.contains(copy.queue())
                    && !FAN.stream().allMatch(queue -> receipts.containsKey(new Copy(queue, copy.body())))) {
                found.add("fanned out by half: " + copy);
            }
        });
        receipts.keySet().stream()
                .filter(copy -> copy.queue().equals(FIFO) && sentAndConfirmed.containsKey(copy))
                .sorted(Comparator.comparingLong(Copy::number))
                .collect(Collectors.groupingBy(Copy::producer))
                .values()
                .forEach(group -> checkOrder(group, found));
        return found;
    }

    /** A producer sends its next only when the last is confirmed, and a consumer may see that only once it has seen the last. */
    private void checkOrder(List<Copy> group, List<String> found) {
        for (int i = 1; i < group.size(); i++) {
            if (first(group.get(i)) - first(group.get(i - 1)) < 0) {
                found.add("out of order: " + group.get(i));
            }
        }
    }

    private long first(Copy copy) {
        return receipts.get(copy).get(0).gotAt();
    }

    @Override
    public String toString() {
        return "%d confirmed, %d copies received, %d of them more than once, %d deletes confirmed"
                .formatted(
                        confirmed.get(),
                        receipts.size(),
                        receipts.values().stream().filter(all -> all.size() > 1).count(),
                        deletions.size());
    }
}
