package io.quayside.bridge.pump;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The parcels that wait for a target, and the rules by which they make batches. */
final class Dock {
    /** With its encoding, a batch stays within the 6 MB that Lambda's events have. */
    private static final int MAX_BATCH_BYTES = 4 << 20;

    private final Pace pace;
    private final NavigableMap<Long, Parcel> waiting = new TreeMap<>();
    private final Set<String> groupsInFlight = new HashSet<>();

    Dock(Pace pace) {
        this.pace = pace;
    }

    /** One that comes back takes its old place. */
    void add(Parcel parcel) {
        waiting.put(parcel.sequence, parcel);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    List<Parcel> removeAll() {
        List<Parcel> all = List.copyOf(waiting.values());
        waiting.clear();
        return all;
    }

    void keepOnlyFirst(int count) {
        while (waiting.size() > count) {
            waiting.pollLastEntry();
        }
    }

    /**
     * Empty if nothing should go yet. A parcel that has failed goes alone, so that it takes no others down with it.
     *
     * @param hurry whether a batch goes without waiting to fill
     */
    List<Parcel> nextBatch(int most, long now, boolean hurry) {
        List<Parcel> batch = new ArrayList<>();
        Set<String> heldUp = new HashSet<>(groupsInFlight);
        long bytes = 0;
        boolean full = false;
        for (Iterator<Parcel> parcels = waiting.values().iterator(); parcels.hasNext() && !full; ) {
            Parcel parcel = parcels.next();
            boolean goes = !heldUp.contains(parcel.group) && parcel.dueAt <= now;
            if (goes && !batch.isEmpty() && (parcel.failures > 0 || bytes + parcel.bytes > MAX_BATCH_BYTES)) {
                full = true;
            } else if (goes) {
                batch.add(parcel);
                bytes += parcel.bytes;
                full = parcel.failures > 0 || batch.size() >= Math.min(most, pace.batch());
            }
            if (parcel.group != null && (!goes || pace.onePerGroup())) {
                heldUp.add(parcel.group);
            }
        }
        if (batch.isEmpty() || !(full || hurry || now - batch.get(0).takenAt >= pace.windowMillis())) {
            return List.of();
        }
        for (Parcel parcel : batch) {
            waiting.remove(parcel.sequence);
            Optional.ofNullable(parcel.group).ifPresent(groupsInFlight::add);
        }
        return batch;
    }

    void landed(List<Parcel> batch) {
        batch.forEach(parcel -> groupsInFlight.remove(parcel.group));
    }
}
