package io.quayside.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Digests;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Checks passwords against slow hashes on one thread of its own, so that no door waits and a flood of guesses takes one
 * core at most. Once a password has been right, a quick digest of it, in memory only, answers in the hash's place.
 */
final class SlowLogins {
    private static final int MAX_WAITING = 1024;

    private final byte[] salt = new byte[16];
    private final Map<PasswordHash, byte[]> known = Collections.synchronizedMap(new WeakHashMap<>());
    private final Executor checker =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), task -> {
                Thread thread = new Thread(task, "logins");
                thread.setDaemon(true);
                return thread;
            });

    SlowLogins() {
        new SecureRandom().nextBytes(salt);
    }

    CompletableFuture<Boolean> check(PasswordHash hash, String password) {
        if (!hash.isSlow() || known.containsKey(hash)) {
            return CompletableFuture.completedFuture(checkNow(hash, password));
        }
        try {
            return CompletableFuture.supplyAsync(() -> checkNow(hash, password), checker);
        } catch (RejectedExecutionException flooded) {
            return CompletableFuture.completedFuture(false);
        }
    }

    private boolean checkNow(PasswordHash hash, String password) {
        MessageDigest quick = Digests.start("SHA-256");
        quick.update(salt);
        byte[] digest = quick.digest(password.getBytes(UTF_8));
        byte[] right = known.get(hash);
        if (right != null) {
            return MessageDigest.isEqual(right, digest);
        } else if (!hash.matches(password)) {
            return false;
        }
        known.put(hash, digest);
        return true;
    }
}
