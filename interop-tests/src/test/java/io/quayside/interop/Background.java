package io.quayside.interop;

import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.function.Executable;

final class Background {
    private Background() {}

    /** A socket that closes ends it with an exception, which nobody asks for. */
    static void run(Executable work) {
        Thread thread = new Thread(() -> catchThrowable(work::execute));
        thread.setDaemon(true);
        thread.start();
    }
}
