package io.quayside.core.routing;

/** The hash that routers spread keys by. It must never change, or an upgrade would move keys between queues. */
final class StableHash {
    private StableHash() {}

    static long of(long seed, String text) {
        long hash = seed;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash + text.charAt(i) + 1) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 32;
        }
        return hash * 0xBF58476D1CE4E5B9L;
    }
}
