package io.quayside.admin.api.messages;

import io.quayside.admin.api.streams.StreamJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.HeldMessage;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.Request;
import io.quayside.core.selector.Selector;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a queue's messages in one state, from the request's bookmark, and gives those that match its query. One
 * request looks only so far, and its response says where to go on.
 */
final class MessageScan {
    private static final int MAX_SLICES = 200;
    private static final int MESSAGES_PER_SLICE = 1000;

    private final BlockingSession session;
    private final String queue;
    private final String state;
    private final @Nullable Selector selector;
    private final MessageQuery query;

    /** Null once the scan has come to the end. */
    private @Nullable String bookmark;

    /** The priority of the last slice of ready messages. */
    private int lane;

    /** @param held null for a ready message */
    record Found(Delivery delivery, @Nullable HeldMessage held) {
        MessageHandle handle() {
            return MessageHandle.of(delivery, held == null ? 0 : held.until());
        }
    }

    /** Is given each match, and returns false to end the scan at the end of the slice. */
    interface Visitor {
        boolean visit(Found message);
    }

    MessageScan(BlockingSession session, ApiRequest call) throws IOException {
        this.session = session;
        this.queue = call.path("name");
        this.state = call.query("state").orElse("ready");
        this.selector = call.query("selector")
                .filter(text -> !text.isBlank())
                .map(Selector::new)
                .orElse(null);
        this.query = MessageQuery.of(call);
        this.bookmark = call.query("from").orElse("");
        if (!List.of("ready", "leased", "delayed").contains(state)) {
            throw ApiException.badRequest("state must be ready, leased or delayed");
        }
        Optional<String> start = call.query("offset");
        if (start.isPresent() && bookmark.isEmpty() && state.equals("ready")) {
            long offset = session.ask(new Request.FindOffset(queue, StreamJson.offset("offset", start.get())));
            bookmark = text(BrowsePosition.START.after(0, offset));
        }
    }

    /** Visits at most {@code count} messages, and returns the bookmark to go on from, or null at the end. */
    @Nullable
    String run(int count, Visitor visitor) throws IOException {
        int left = count;
        boolean goesOn = true;
        for (int slices = 0; bookmark != null && left > 0 && goesOn && slices < MAX_SLICES; slices++) {
            String start = bookmark;
            List<Found> slice = slice(start, query.isEmpty() ? Math.min(left, MESSAGES_PER_SLICE) : MESSAGES_PER_SLICE);
            for (int i = 0; i < slice.size() && left > 0; i++) {
                if (query.matches(slice.get(i).delivery())) {
                    goesOn &= visitor.visit(slice.get(i));
                    if (--left == 0 && i < slice.size() - 1) {
                        bookmark = bookmarkAfter(start, slice.get(i));
                    }
                }
            }
        }
        return bookmark;
    }

    /** Moves the bookmark to the end of the slice. */
    private List<Found> slice(String from, int maxMessages) throws IOException {
        if (state.equals("ready")) {
            Request.Browsed slice = session.ask(new Request.Browse(queue, selector, readyPosition(from), maxMessages));
            lane = slice.lane();
            bookmark = slice.atEnd() ? null : text(slice.position());
            return slice.deliveries().stream()
                    .map(delivery -> new Found(delivery, null))
                    .toList();
        }
        Request.BrowsedHeld slice = session.ask(
                new Request.BrowseHeld(queue, state.equals("leased"), selector, heldPosition(from), maxMessages));
        HeldMessage.Position next = slice.next();
        bookmark = next == null ? null : DottedNumbers.join(next.until(), next.messageId());
        return slice.messages().stream()
                .map(held -> new Found(held.delivery(), held))
                .toList();
    }

    private String bookmarkAfter(String sliceStart, Found last) {
        MessageHandle handle = last.handle();
        return last.held() == null
                ? text(readyPosition(sliceStart).after(lane, handle.messageId()))
                : DottedNumbers.join(handle.hiddenUntil(), handle.messageId());
    }

    private static String text(BrowsePosition position) {
        return DottedNumbers.join(position.lastIdByLane().entrySet().stream()
                .flatMapToLong(each -> LongStream.of(each.getKey(), each.getValue()))
                .toArray());
    }

    private static BrowsePosition readyPosition(String text) {
        long[] parts = text.isEmpty() ? new long[0] : DottedNumbers.parse(text, "a bookmark");
        Map<Integer, Long> passed = new HashMap<>();
        for (int i = 0; i + 1 < parts.length; i += 2) {
            passed.put((int) parts[i], Math.min(parts[i + 1], Long.MAX_VALUE - 1));
        }
        return new BrowsePosition(passed);
    }

    private static HeldMessage.Position heldPosition(String text) {
        if (text.isEmpty()) {
            return HeldMessage.Position.START;
        }
        long[] parts = DottedNumbers.parse(text, 2, "a bookmark");
        return new HeldMessage.Position(parts[0], parts[1]);
    }
}
