package io.quayside.identity.oauth;

import io.quayside.core.access.LoginRefusedException;
import io.quayside.identity.provider.ProviderHealth;
import io.quayside.identity.provider.ProviderWorkers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an issuer's metadata current, on a thread of its own. While the issuer is down, the last metadata stays in use.
 * Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A fetch reports its outcome through the future that callers hold.
final class IssuerMetadataCache implements AutoCloseable {
    /** A key that the issuer has withdrawn is honoured for at most this long. */
    private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(5);

    /** Anyone can cause a fetch with a token that names an unknown key, so fetches are at least this far apart. */
    private static final Duration MIN_PAUSE = Duration.ofSeconds(1);

    private static final int MAX_WAITING = 1024;

    private final IssuerHttp http;
    private final String issuer;
    private final ProviderHealth health;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(ProviderWorkers.daemons("issuer"));

    /** The callers that the next fetch will answer. A fetch that has begun may predate a caller's key. */
    private final List<CompletableFuture<IssuerMetadata>> waiting = new ArrayList<>();

    private boolean isFetchPlanned;
    private long nextFetchNanos = System.nanoTime();
    private volatile @Nullable IssuerMetadata current;

    IssuerMetadataCache(IssuerHttp http, String issuer, ProviderHealth health) {
        this.http = http;
        this.issuer = issuer;
        this.health = health;
        thread.scheduleWithFixedDelay(this::planFetch, 0, REFRESH_INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    /** @param refetch true if the cached metadata will not do */
    CompletableFuture<IssuerMetadata> get(String user, boolean refetch) {
        IssuerMetadata known = current;
        if (known != null && !refetch) {
            return CompletableFuture.completedFuture(known);
        }
        return ProviderWorkers.withTimeout(user, awaitFetch()).exceptionally(failure -> {
            throw ProviderWorkers.unavailable(
                    user, LoginRefusedException.from(failure).reason());
        });
    }

    private synchronized CompletableFuture<IssuerMetadata> awaitFetch() {
        if (waiting.size() >= MAX_WAITING || thread.isShutdown()) {
            return CompletableFuture.failedFuture(ProviderWorkers.tooManyWaiting(""));
        }
        CompletableFuture<IssuerMetadata> fetched = new CompletableFuture<>();
        waiting.add(fetched);
        planFetch();
        return fetched;
    }

    private synchronized void planFetch() {
        if (!isFetchPlanned) {
            isFetchPlanned = true;
            thread.schedule(this::fetch, nextFetchNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    private synchronized List<CompletableFuture<IssuerMetadata>> beginFetch() {
        List<CompletableFuture<IssuerMetadata>> callers = List.copyOf(waiting);
        waiting.clear();
        isFetchPlanned = false;
        nextFetchNanos = System.nanoTime() + MIN_PAUSE.toNanos();
        return callers;
    }

    private void fetch() {
        List<CompletableFuture<IssuerMetadata>> callers = beginFetch();
        try {
            IssuerMetadata fetched = IssuerMetadata.fetch(http, issuer);
            current = fetched;
            health.recordSuccess();
            callers.forEach(caller -> caller.complete(fetched));
        } catch (IOException e) {
            health.recordFailure(String.valueOf(e.getMessage()));
            LoginRefusedException refusal =
                    ProviderWorkers.unavailable("", "the issuer cannot be used: " + e.getMessage());
            callers.forEach(caller -> caller.completeExceptionally(refusal));
        }
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
    }
}
