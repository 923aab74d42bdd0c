package io.quayside.core.journal;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Who does a file journal's work. Each executor must run its tasks one at a time, in order. */
public record JournalThreads(Executor appender, Executor reader, Executor keeper) {
    public static JournalThreads start(String name) {
        return new JournalThreads(thread(name + "-append"), thread(name + "-read"), thread(name + "-checkpoint"));
    }

    /** Lets each finish its tasks. The appender goes first, as it gives work to the others. */
    void stop() {
        for (Executor executor : List.of(appender, reader, keeper)) {
            if (executor instanceof ExecutorService service) {
                CompletableFuture.runAsync(() -> {}, service).join();
                service.shutdown();
            }
        }
    }

    private static Executor thread(String name) {
        return Executors.newSingleThreadExecutor(task -> new Thread(task, name));
    }
}
