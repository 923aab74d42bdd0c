package io.quayside.gateway.commands;

import java.time.Duration;
import java.util.Locale;

/** Tells standard error how far long work has come. Work that ends within a second shows nothing. */
final class Progress implements AutoCloseable {
    private static final boolean ON_TERMINAL = Terminal.find().isPresent();
    private static final Duration PAUSE = ON_TERMINAL ? Duration.ofMillis(200) : Duration.ofSeconds(5);

    private static final int BAR = 30;

    private final String unit;
    private long nextAt = System.nanoTime() + Duration.ofSeconds(1).toNanos();
    private boolean shown;

    Progress(String unit) {
        this.unit = unit;
    }

    /** @param total 0 if it is not known */
    void show(long done, long total) {
        if (System.nanoTime() - nextAt < 0) {
            return;
        }
        nextAt = System.nanoTime() + PAUSE.toNanos();
        shown = true;
        String text = total == 0
                ? String.format(Locale.ROOT, "%,d %s", done, unit)
                : String.format(Locale.ROOT, "%,d of %,d %s (%d%%)", done, total, unit, 100 * done / total);
        int filled = total == 0 ? 0 : (int) (BAR * Math.min(done, total) / total);
        String bar = total == 0 ? "" : "[" + "#".repeat(filled) + "-".repeat(BAR - filled) + "] ";
        System.err.print(ON_TERMINAL ? "\r\033[K" + bar + text : bar + text + "\n");
    }

    /** A line of its own, above the bar. */
    void note(String text) {
        System.err.println(ON_TERMINAL ? "\r\033[K" + text : text);
    }

    @Override
    public void close() {
        if (shown && ON_TERMINAL) {
            System.err.print("\r\033[K");
        }
    }
}
