package io.quayside.bridge.pump;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** How the messages fared that a pump has given back, so that their attempts and pauses go on when they come again. */
final class EarlierAttempts {
    private final int capacity;

    /** The oldest first. */
    private final Map<UUID, Attempts> byMessage = new LinkedHashMap<>();

    private record Attempts(int failures, long dueAt) {}

    /** @param capacity bounds what is kept for messages that never come again, as after a purge */
    EarlierAttempts(int capacity) {
        this.capacity = capacity;
    }

    void remember(Parcel parcel) {
        if (parcel.failures > 0) {
            byMessage.put(parcel.delivery.message().uuid(), new Attempts(parcel.failures, parcel.dueAt));
        }
        if (byMessage.size() > capacity) {
            byMessage.remove(byMessage.keySet().iterator().next());
        }
    }

    void restore(Parcel parcel) {
        Attempts earlier = byMessage.isEmpty()
                ? null
                : byMessage.remove(parcel.delivery.message().uuid());
        if (earlier != null) {
            parcel.dueAt = earlier.dueAt();
            for (; parcel.failures < earlier.failures(); parcel.failures++) {
                parcel.delivery = parcel.delivery.afterFailure();
            }
        }
    }
}
