package io.quayside.core.request;

import java.util.HashMap;
import java.util.Map;

/** How far a browser has come: the last message that it has passed at each priority. */
public record Bookmark(Map<Integer, Long> passed) {
    public static final Bookmark START = new Bookmark(Map.of());

    public long in(int lane) {
        return passed.getOrDefault(lane, 0L);
    }

    public Bookmark after(int lane, long messageId) {
        Map<Integer, Long> moved = new HashMap<>(passed);
        moved.put(lane, messageId);
        return new Bookmark(moved);
    }
}
