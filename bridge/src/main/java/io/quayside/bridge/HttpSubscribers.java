package io.quayside.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.bridge.http.CurrentDeliveryPolicy;
import io.quayside.bridge.http.HttpPoster;
import io.quayside.bridge.http.SnsSigner;
import io.quayside.bridge.http.SubscriberTarget;
import io.quayside.bridge.local.LocalQueues;
import io.quayside.bridge.local.LocalSource;
import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.pump.BridgeSource;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.pump.BridgeThreads;
import io.quayside.bridge.pump.ErrorText;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.pump.PumpLimits;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.RemoteServer;
import io.quayside.core.Broker;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.binary.Hmac;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves SNS's http and https subscriptions. Each subscription feeds a queue of its own, from which a pump POSTs. */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks log their own failures.
public final class HttpSubscribers {
    private static final Logger LOG = LoggerFactory.getLogger(HttpSubscribers.class);

    /** The number of attempts is unused, since each subscription's delivery policy decides that. */
    private static final PumpLimits LIMITS = new PumpLimits(200, 1, 0, 4, 1, false);

    private static final long RECONCILE_SECONDS = 5;
    private static final Duration TOKEN_LIFETIME = Duration.ofDays(2);
    private static final Pattern TOKEN = Pattern.compile("(\\d{12})(\\p{XDigit}{16})\\p{XDigit}{64}");
    private static final int MAX_CONFIRMATION_REQUESTS = 100;
    private static final int CONFIRMATION_ATTEMPTS = 3;
    private static final long CONFIRMATION_RETRY_SECONDS = 2;

    private final Broker broker;
    private final AllowedHosts allowed;

    private final SnsSigner signer;
    private final Semaphore processors =
            new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), true);
    private final Map<BridgeSpec.Id, ActiveSubscription> served = new ConcurrentHashMap<>();
    private final ScheduledExecutorService thread = new ScheduledThreadPoolExecutor(
            1, BridgeThreads.named("subscribers"), new ThreadPoolExecutor.DiscardPolicy());
    private final Semaphore confirmationRequests = new Semaphore(MAX_CONFIRMATION_REQUESTS);

    /** Asking a vhost wakes its writer, and in a cluster adds to its log, so an unchanged vhost is not asked again. */
    private final Map<LocalVhost, Long> reconciledVersions = new WeakHashMap<>();

    private record ActiveSubscription(LocalVhost vhost, TopicSubscription subscription, Pump pump) {}

    HttpSubscribers(Broker broker, AllowedHosts allowed) {

        this.broker = broker;
        this.allowed = allowed;
        this.signer = new SnsSigner(broker);
    }

    void start() {
        thread.scheduleWithFixedDelay(this::reconcile, 0, RECONCILE_SECONDS, TimeUnit.SECONDS);
    }

    public Optional<String> objection(String url) {
        try {
            return allowed.objection(RemoteServer.parse(url, "http", "")).or(signer::whyUnavailable);
        } catch (IllegalArgumentException e) {
            return Optional.of("it " + e.getMessage());
        }
    }

    public Optional<String> certificate() {
        return signer.certificate();
    }

    /**
     * Picks up a changed subscription at once. Other changes, such as a topic being deleted, are noticed within
     * seconds.
     */
    public void changed() {
        thread.execute(this::reconcile);
    }

    /** Posts a SubscriptionConfirmation in the background. Returns false if too many are already under way. */
    public boolean askToConfirm(String account, LocalVhost vhost, TopicSubscription subscription) {
        if (!confirmationRequests.tryAcquire()) {
            return false;
        }
        String token =
                token(account, broker.clock().instant().plus(TOKEN_LIFETIME).getEpochSecond(), subscription);
        postConfirmationRequest(vhost, subscription, token, 1).thenAccept(failure -> {
            confirmationRequests.release();
            failure.ifPresent(why -> LOG.warn(
                    "{} was not asked to confirm its subscription to '{}': {}",
                    SubscriberTarget.endOf(subscription),
                    subscription.exchange(),
                    why));
        });
        return true;
    }

    /** Completes with the reason why the last attempt failed, or empty if an attempt succeeded. */
    private CompletableFuture<Optional<String>> postConfirmationRequest(
            LocalVhost vhost, TopicSubscription subscription, String token, int attempt) {
        Executor later = CompletableFuture.delayedExecutor(
                attempt == 1 ? 0 : CONFIRMATION_RETRY_SECONDS, TimeUnit.SECONDS, thread);
        return CompletableFuture.supplyAsync(() -> target(vhost, subscription), later)
                .thenCompose(target -> target.askToConfirm(token))
                .exceptionally(thrown -> Optional.of(ErrorText.of(thrown)))
                .thenCompose(failure -> failure.isPresent() && attempt < CONFIRMATION_ATTEMPTS
                        ? postConfirmationRequest(vhost, subscription, token, attempt + 1)
                        : CompletableFuture.completedFuture(failure));
    }

    /** Completes with the subscription's ARN, or empty if the token is not valid. */
    public CompletableFuture<Optional<String>> confirm(String topicArn, String token) {
        Matcher parts = TOKEN.matcher(token);
        Optional<Vhost> vhost = parts.matches()
                ? broker.authenticator()
                        .accountWithId(parts.group(1))
                        .flatMap(account -> broker.findVhost(account.vhost()))
                : Optional.empty();
        long until = vhost.isPresent() ? HexFormat.fromHexDigitsToLong(parts.group(2)) : 0;
        if (vhost.isEmpty() || until < broker.clock().instant().getEpochSecond()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        for (TopicSubscription each : vhost.get().administer(new Request.ListEndpoints())) {
                            if (each.origin().topicId().equals(topicArn)
                                    && MessageDigest.isEqual(
                                            token.getBytes(UTF_8),
                                            token(parts.group(1), until, each).getBytes(UTF_8))
                                    && vhost.get().administer(new Request.Subscribe(each, each.confirmed()))) {
                                changed();
                                return Optional.of(topicArn + ":" + each.id());
                            }
                        }
                        return Optional.empty();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                thread);
    }

    boolean serves(BridgeSpec.Id id) {
        return served.containsKey(id);
    }

    List<BridgeStatus> statuses() {
        List<BridgeStatus> all = new ArrayList<>();
        for (Map.Entry<BridgeSpec.Id, ActiveSubscription> entry : served.entrySet()) {
            TopicSubscription subscription = entry.getValue().subscription();
            BridgeStats.Snapshot reading = entry.getValue().pump().stats().snapshot();
            long backlog = LocalQueues.backlog(entry.getValue().vhost(), subscription.queue())
                    .orElse(0);
            all.add(new BridgeStatus(
                    entry.getKey(),
                    "subscription",
                    Resource.exchange(subscription.exchange())
                            .describeIn(entry.getKey().vhost()),
                    SubscriberTarget.endOf(subscription).toString(),
                    parkingQueueOf(subscription),
                    reading.state(),
                    backlog,
                    reading,
                    null,
                    null));
        }
        return all;
    }

    CompletableFuture<?> stop() {
        CompletableFuture<?> stopped = CompletableFuture.supplyAsync(
                        () -> served.values().stream()
                                .map(each -> each.pump().stop())
                                .toArray(CompletableFuture[]::new),
                        thread)
                .thenCompose(CompletableFuture::allOf);
        thread.shutdown();
        return stopped;
    }

    private void reconcile() {
        if (thread.isShutdown()) {
            return;
        }
        for (Map.Entry<BridgeSpec.Id, ActiveSubscription> entry : List.copyOf(served.entrySet())) {
            if (!broker.localVhosts().contains(entry.getValue().vhost())) {
                served.remove(entry.getKey());
                entry.getValue().pump().stop();
            }
        }
        for (LocalVhost vhost : broker.localVhosts()) {
            try {
                long version = vhost.topologyVersion();
                if (reconciledVersions.getOrDefault(vhost, -1L) != version) {
                    reconcile(vhost);
                    reconciledVersions.put(vhost, version);
                }
            } catch (IOException | Refusal deletedMeanwhile) {
                LOG.debug("The subscriptions of vhost '{}' cannot be followed now", vhost.name(), deletedMeanwhile);
            }
        }
    }

    private void reconcile(LocalVhost vhost) throws IOException {
        Map<BridgeSpec.Id, TopicSubscription> wanted = vhost.administer(new Request.ListEndpoints()).stream()
                .filter(each -> !each.isPending())
                .collect(Collectors.toMap(
                        each -> new BridgeSpec.Id(vhost.name(), each.queue()), each -> each, (first, second) -> first));
        for (Map.Entry<BridgeSpec.Id, ActiveSubscription> entry : List.copyOf(served.entrySet())) {
            TopicSubscription now = wanted.get(entry.getKey());
            if (entry.getValue().vhost() == vhost
                    && !entry.getValue().subscription().equals(now)) {
                served.remove(entry.getKey());
                entry.getValue().pump().stop();
                if (now == null) {
                    vhost.administer(new Request.DeleteQueue(entry.getKey().name(), false, false));
                }
            }
        }
        wanted.forEach((id, subscription) -> served.computeIfAbsent(id, first -> serve(vhost, subscription)));
    }

    private ActiveSubscription serve(LocalVhost vhost, TopicSubscription subscription) {
        BridgeSource.Opener source = inbox -> {
            LocalQueues.declareBuffer(vhost, subscription.queue());
            return new LocalSource(vhost, subscription.queue(), List.of(), LIMITS.prefetch(), inbox);
        };
        Pump.Plan plan = new Pump.Plan(
                source,
                loop -> target(vhost, subscription),
                LocalTarget.parking(broker, vhost.name(), parkingQueueOf(subscription)),
                LIMITS,
                false,
                Long.MAX_VALUE);
        return new ActiveSubscription(
                vhost,
                subscription,
                Pump.start(
                        plan,
                        new BridgeStats(
                                subscription.queue(),
                                SubscriberTarget.endOf(subscription).secrets()),
                        broker.memory()));
    }

    private static String parkingQueueOf(TopicSubscription subscription) {
        return subscription.redriveQueue().isEmpty() ? QueueDefinition.PARKED : subscription.redriveQueue();
    }

    private SubscriberTarget target(LocalVhost vhost, TopicSubscription subscription) {
        return new SubscriberTarget(
                new HttpPoster(SubscriberTarget.endOf(subscription), allowed),
                signer,
                processors,
                vhost,
                subscription,
                new CurrentDeliveryPolicy(vhost, subscription));
    }

    private String token(String account, long until, TopicSubscription subscription) {
        String open = account + HexFormat.of().toHexDigits(until);
        return open
                + HexFormat.of()
                        .formatHex(new Hmac(broker.secret())
                                .of(String.join("\n", "subscription", open, subscription.queue())
                                        .getBytes(UTF_8)));
    }
}
