package io.quayside.gateway.launcher;

import io.netty.buffer.ByteBufAllocator;
import io.quayside.core.binary.Hmac;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** Initialises the slowest libraries of a server's start on a second core, while the first reads the options. */
final class LibraryPreloader {
    private LibraryPreloader() {}

    /** The future completes once SLF4J is configured. Until then, another thread would be given stand-ins for its loggers. */
    static CompletableFuture<Void> start() {
        CompletableFuture<Void> logIsReady = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        LoggerFactory.getILoggerFactory();
                    } finally {
                        logIsReady.complete(null);
                    }
                    preload();
                },
                "preloader");
        thread.setDaemon(true);
        thread.start();
        return logIsReady;
    }

    /** In the order in which the server needs them, once it has made Netty's event loops. */
    @SuppressWarnings({"ReturnValueIgnored", "CheckReturnValue"}) // Only the initialisation is wanted.
    private static void preload() {
        byte[] key = new byte[1];
        new SecureRandom().nextBytes(key);
        new Hmac(key).of(key);
        ManagementFactory.getOperatingSystemMXBean();
        ByteBufAllocator.DEFAULT.isDirectBufferPooled();
    }
}
