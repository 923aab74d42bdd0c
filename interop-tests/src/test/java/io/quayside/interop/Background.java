package io.quayside.interop;

import java.util.concurrent.FutureTask;

final class Background {
    interface Work {
        void run() throws Exception;
    }

    private Background() {}

    /** A socket that closes ends it with an exception, which nobody asks for. */
    static void run(Work work) {
        Thread thread = new Thread(new FutureTask<>(() -> {
            work.run();
            return null;
        }));
        thread.setDaemon(true);
        thread.start();
    }
}
