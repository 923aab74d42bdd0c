package io.quayside.gateway.launcher;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.epoll.Epoll;
import io.quayside.core.binary.Encoder;
import io.quayside.core.binary.Hmac;
import io.quayside.core.fact.FactCodec;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Initialises the slowest libraries of a server's start on a second core, while the first reads the options. */
final class LibraryPreloader {
    private LibraryPreloader() {}

    /** The future completes once SLF4J is configured. Until then, another thread would be given stand-ins for its loggers. */
    static CompletableFuture<Void> start(LogSettings log) {
        CompletableFuture<Void> logIsReady = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        log.apply();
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

    /** In the order in which the server needs them. */
    @SuppressWarnings({"ReturnValueIgnored", "CheckReturnValue"}) // Only the initialisation is wanted.
    private static void preload() {
        Epoll.isAvailable();
        byte[] key = new byte[1];
        new SecureRandom().nextBytes(key);
        new Hmac(key).of(key);
        FactCodec.write(new Encoder(), List.of());
        ManagementFactory.getOperatingSystemMXBean();
        ByteBufAllocator.DEFAULT.isDirectBufferPooled();
        DefaultChannelId.newInstance();
    }
}
