package io.quayside.identity.provider;

import io.quayside.core.access.LoginRefusedException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The threads of one identity provider. However slow it is, no other login and no event loop waits for it. */
public final class ProviderWorkers implements AutoCloseable {
    /** Less than the ten seconds that an AMQP client has to log in, so that it is told the reason. */
    private static final Duration TIMEOUT = Duration.ofSeconds(8);

    private static final int MAX_WAITING = 1024;

    private final ThreadPoolExecutor threads;

    public ProviderWorkers(String name, int count) {
        threads = new ThreadPoolExecutor(
                count, count, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(MAX_WAITING), daemons(name));
        threads.allowCoreThreadTimeOut(true);
    }

    public static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** A check that has timed out while it waited is not run. */
    public <T> CompletableFuture<T> submit(String user, Supplier<T> check) {
        try {
            return withTimeout(user, CompletableFuture.supplyAsync(check, threads));
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(tooManyWaiting(user));
        }
    }

    public static <T> CompletableFuture<T> withTimeout(String user, CompletableFuture<T> answer) {
        return answer.orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).exceptionally(failure -> {
            throw failure instanceof TimeoutException
                    ? unavailable(user, "the identity provider has not answered in " + TIMEOUT.toSeconds() + " s")
                    : LoginRefusedException.from(failure);
        });
    }

    public static LoginRefusedException tooManyWaiting(String user) {
        return unavailable(user, "too many logins are waiting for the identity provider");
    }

    public static LoginRefusedException unavailable(String user, String reason) {
        return new LoginRefusedException(LoginRefusedException.Kind.UNAVAILABLE, user, reason);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
