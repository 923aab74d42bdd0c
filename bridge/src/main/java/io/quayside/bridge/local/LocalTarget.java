package io.quayside.bridge.local;

import io.quayside.bridge.pump.BridgeTarget;
import io.quayside.bridge.pump.ErrorText;
import io.quayside.bridge.pump.SendResult;
import io.quayside.core.Broker;
import io.quayside.core.access.Principal;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.api.Vhost;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.message.Message;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.MessageRewriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes to a vhost of this broker. The session closes at a refusal, so no message overtakes a refused message. */
public final class LocalTarget implements BridgeTarget, VhostConnection.Listener {
    private final Supplier<? extends Vhost> vhostFinder;
    private final Request<?> preparation;
    private final Function<Delivery, Request.Publish> toPublish;
    private final Executor loop;
    private final Deque<CompletableFuture<SendResult>> unanswered = new ArrayDeque<>();
    private @Nullable OpenSession current;

    /** True once a batch has been refused, since no later batch may overtake it. */
    private boolean heldBack;

    private record OpenSession(Vhost vhost, VhostConnection connection, Session session) {}

    /** @param preparation the request that checks or declares the destination */
    public LocalTarget(
            Supplier<? extends Vhost> vhostFinder,
            Request<?> preparation,
            Function<Delivery, Request.Publish> toPublish,
            Executor loop) {
        this.vhostFinder = vhostFinder;
        this.preparation = preparation;
        this.toPublish = toPublish;
        this.loop = loop;
    }

    /**
     * A target for a parking queue. A parked message waits for an operator, so it is made persistent and loses its time
     * to live.
     */
    public static BridgeTarget.Opener parking(Broker broker, String vhost, String queue) {
        return loop -> new LocalTarget(
                () -> vhost(broker, vhost),
                new Request.EnsureExists(Resource.queue(queue)),
                delivery -> put(
                        queue,
                        MessageRewriter.forOtherVhost(
                                        delivery,
                                        broker.clock().millis(),
                                        delivery.message().route())
                                .persistentWithoutTtl()),
                loop);
    }

    /**
     * Publishes into one queue, whatever the message's route says. A full queue refuses, so that the bridge can retry.
     */
    public static Request.Publish put(String queue, Message message) {
        return new Request.Publish(
                message, PublishOptions.DEFAULT.toQueue(queue).whenFull(PublishOptions.WhenFull.REFUSE));
    }

    /**
     * Publishes along the message's route, to all of its queues or to none. See {@link PublishOptions.Target.Relayed}.
     */
    public static Request.Publish relay(Message message, @Nullable Set<String> onlyQueues) {
        return new Request.Publish(
                message,
                PublishOptions.DEFAULT
                        .to(new PublishOptions.Target.Relayed(onlyQueues))
                        .whenFull(PublishOptions.WhenFull.REFUSE));
    }

    public static LocalVhost vhost(Broker broker, String name) {
        String known = broker.requireVhost(name).name();
        return broker.localVhost(known)
                .orElseThrow(
                        () -> new Refusal(Refusal.Reason.EXHAUSTED, "vhost '" + name + "' is not served here now"));
    }

    @Override
    public CompletableFuture<?> connect() {
        close();
        heldBack = false;
        Vhost vhost = vhostFinder.get();
        VhostConnection connection = vhost.connect(Principal.BRIDGE, null, loop, this);
        OpenSession opened =
                new OpenSession(vhost, connection, connection.openSession(Session.AfterRefusal.CLOSE, millis -> {}));
        current = opened;
        CompletableFuture<SendResult> found = ask(opened, preparation, answer -> SendResult.ACCEPTED);
        connection.flush();
        return found.thenAccept(result -> {
            if (result.kind() != SendResult.Kind.ACCEPTED) {
                throw new Refusal(Refusal.Reason.NOT_FOUND, result.reason());
            }
        });
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Delivery> batch) {
        OpenSession open = current;
        Alarm alarm = open == null ? null : open.vhost().alarm();
        if (open == null || alarm != null || heldBack) {
            heldBack = true;
            throw refusalFor(alarm);
        }
        List<Request.Publish> requests = batch.stream().map(toPublish).toList();
        List<CompletableFuture<SendResult>> results = requests.stream()
                .map(request -> ask(open, request, LocalTarget::resultOf))
                .toList();
        open.connection().flush();
        return results.get(results.size() - 1)
                .thenApply(last -> results.stream().map(CompletableFuture::join).toList());
    }

    private static Refusal refusalFor(@Nullable Alarm alarm) {
        return new Refusal(
                Refusal.Reason.EXHAUSTED,
                alarm == null ? "an earlier message was refused" : "the server is " + alarm.text());
    }

    private static SendResult resultOf(PublishResult result) {
        return switch (result.outcome()) {
            case ACCEPTED, DUPLICATE -> SendResult.ACCEPTED;
            case UNROUTABLE -> SendResult.UNROUTABLE;
            case QUEUE_FULL -> SendResult.rejected("its queue is full");
        };
    }

    private static SendResult resultOf(Refusal refusal) {
        boolean isForGood = refusal.reason() == Refusal.Reason.TOO_LARGE || refusal.reason() == Refusal.Reason.INVALID;
        return isForGood ? SendResult.rejected(refusal.text()) : SendResult.unavailable(refusal.text());
    }

    private <R> CompletableFuture<SendResult> ask(OpenSession open, Request<R> request, Function<R, SendResult> judge) {
        CompletableFuture<SendResult> pending = new CompletableFuture<>();
        unanswered.add(pending);
        open.session().ask(request, Reply.of(answer -> unanswered.remove().complete(judge.apply(answer)), refusal -> {
            unanswered.remove().complete(resultOf(refusal));
            stopped(refusal.text());
        }));
        return pending;
    }

    @Override
    public void close() {
        Optional.ofNullable(current).ifPresent(open -> open.connection().close());
        current = null;
    }

    @Override
    public void afterResults() {}

    @Override
    public void stopped(String reason) {
        close();
        while (!unanswered.isEmpty()) {
            unanswered.remove().complete(SendResult.unavailable(reason));
        }
    }

    @Override
    public void failed(Throwable cause) {
        stopped(ErrorText.of(cause));
    }
}
