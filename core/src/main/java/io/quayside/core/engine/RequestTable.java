package io.quayside.core.engine;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Request;
import io.quayside.core.api.Request.Done;
import io.quayside.core.session.Call;
import io.quayside.core.session.SessionState;
import io.quayside.core.topology.Resource;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** For each type of request: its permission, its size and its handler. {@link RequestHandlers} fills it in. */
final class RequestTable {
    /** What any request counts against its connection's window, apart from a message that it carries. */
    static final int REQUEST_BYTES = 128;

    private final IdentityHashMap<Class<?>, Row<?, ?>> rows = new IdentityHashMap<>();

    /** Throws a {@link Refusal} unless the authorizer's user may make the request. */
    interface Permission<Q> {
        void check(Authorizer authorizer, Q request);
    }

    static final class Row<Q extends Request<R>, R> {
        private final Permission<? super Q> permission;
        private final BiConsumer<Call<R>, Q> handler;
        private ToLongFunction<Q> messageBytes = request -> 0;
        private boolean isFastPath;
        private boolean changesTopology;
        private boolean destroys;
        private Function<Q, Optional<Resource>> createdIfMissing = request -> Optional.empty();

        private Row(Permission<? super Q> permission, BiConsumer<Call<R>, Q> handler) {
            this.permission = permission;
            this.handler = handler;
        }

        Row<Q, R> carrying(ToLongFunction<Q> bytes) {
            messageBytes = bytes;
            return this;
        }

        /**
         * For a request that comes with every message, and does not look at a queue's contents. It need not wait for the
         * deliveries and dead letters that earlier requests have caused. If it leaves its session holding anything, its
         * handler must {@linkplain SessionState#register register} the session.
         */
        void onFastPath() {
            isFastPath = true;
        }

        /** For a request whose answer must wait until a {@link PeerBroker} has the change too. */
        Row<Q, R> changingTopology() {
            changesTopology = true;
            return this;
        }

        /** For a request that creates a resource with default settings, where a peer's own settings would be better. */
        void creatingIfMissing(Function<Q, Resource> resource) {
            createdIfMissing = resource.andThen(Optional::of);
        }

        /** For a request whose refusal belongs in the audit trail, whatever the reason for it is. */
        Row<Q, R> destroying() {
            destroys = true;
            return this;
        }

        boolean destroys() {
            return destroys;
        }

        boolean changesTopology() {
            return changesTopology;
        }

        @SuppressWarnings("unchecked") // The row was found by the request's class.
        Optional<Resource> createdIfMissing(Request<?> request) {
            return createdIfMissing.apply((Q) request);
        }

        boolean isFastPath() {
            return isFastPath;
        }

        @SuppressWarnings("unchecked") // The row was found by the request's class.
        long sizeOf(Request<?> request) {
            return REQUEST_BYTES + messageBytes.applyAsLong((Q) request);
        }

        @SuppressWarnings("unchecked") // The row was found by the request's class.
        void authorize(Authorizer authorizer, Request<?> request) {
            permission.check(authorizer, (Q) request);
        }

        @SuppressWarnings("unchecked") // The row was found by the request's class.
        void handle(Call<?> call) {
            handler.accept((Call<R>) call, (Q) call.request());
        }
    }

    /** A request whose handler answers the call itself, at once or later. */
    <Q extends Request<R>, R> Row<Q, R> add(
            Class<Q> type, Permission<? super Q> permission, BiConsumer<Call<R>, Q> handler) {
        Row<Q, R> row = new Row<>(permission, handler);
        if (rows.put(type, row) != null) {
            throw new IllegalArgumentException(type.getSimpleName() + " has two rows");
        }
        return row;
    }

    /** A request whose handler returns the answer, which is sent once all facts so far are durable. */
    <Q extends Request<R>, R> Row<Q, R> answering(
            Class<Q> type, Permission<? super Q> permission, BiFunction<Q, SessionState, R> handler) {
        return add(type, permission, (call, request) -> call.answerAfterAll(handler.apply(request, call.session())));
    }

    /** A request with no result, which is answered once all facts so far are durable. */
    <Q extends Request<Done>> Row<Q, Done> command(
            Class<Q> type, Permission<? super Q> permission, BiConsumer<Q, SessionState> handler) {
        return add(type, permission, (call, request) -> {
            handler.accept(request, call.session());
            call.answerAfterAll(Done.DONE);
        });
    }

    /** A request with no result that depends on nothing stored, and so is answered without waiting for the disk. */
    <Q extends Request<Done>> Row<Q, Done> transientCommand(
            Class<Q> type, Permission<? super Q> permission, BiConsumer<Q, SessionState> handler) {
        return add(type, permission, (call, request) -> {
            handler.accept(request, call.session());
            call.answer(Done.DONE, 0);
        });
    }

    /** Any thread may call it. */
    Row<?, ?> rowOf(Request<?> request) {
        return requireNonNull(rows.get(request.getClass()), "a request has no row");
    }

    Set<Class<?>> types() {
        return rows.keySet();
    }
}
