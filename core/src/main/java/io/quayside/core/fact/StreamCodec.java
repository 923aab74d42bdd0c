package io.quayside.core.fact;

import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.selector.Selector;
import io.quayside.core.topology.Resource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of the facts about streams. */
final class StreamCodec {
    private static final StoredEnum<ReplayOrder.Scope> SCOPES =
            new StoredEnum<>(List.of(ReplayOrder.Scope.ALL, ReplayOrder.Scope.ROUTED, ReplayOrder.Scope.SUBSCRIPTION));

    private static final StoredEnum<ReplayTask.Status> STATUSES = new StoredEnum<>(List.of(
            ReplayTask.Status.RUNNING,
            ReplayTask.Status.COMPLETED,
            ReplayTask.Status.CANCELLED,
            ReplayTask.Status.NO_SOURCE,
            ReplayTask.Status.NO_DESTINATION,
            ReplayTask.Status.TOO_LARGE,
            ReplayTask.Status.DAMAGED));

    private StreamCodec() {}

    /** Uses the tags 53 to 58. */
    static Variants<Fact> addTo(Variants<Fact> facts) {
        return facts.add(
                        53,
                        StreamFact.Appended.class,
                        (out, f) ->
                                out.number(f.queueId()).number(f.messageId()).number(f.at()),
                        in -> new StreamFact.Appended(in.number(), in.number(), in.number()))
                .add(
                        54,
                        StreamFact.Trimmed.class,
                        (out, f) -> out.number(f.queueId()).number(f.firstOffset()),
                        in -> new StreamFact.Trimmed(in.number(), in.number()))
                .add(
                        55,
                        StreamFact.Continued.class,
                        (out, f) -> out.number(f.queueId()).number(f.nextOffset()),
                        in -> new StreamFact.Continued(in.number(), in.number()))
                .add(56, StreamFact.PageKept.class, StreamCodec::writePage, StreamCodec::readPage)
                .add(
                        57,
                        StreamFact.PositionSet.class,
                        (out, f) -> out.number(f.queueId())
                                .number(f.streamId())
                                .number(f.nextOffset())
                                .number(f.notBefore()),
                        in -> new StreamFact.PositionSet(in.number(), in.number(), in.number(), in.number()))
                .add(
                        58,
                        StreamFact.ReplayRecorded.class,
                        (out, f) -> writeTask(out, f.task()),
                        in -> new StreamFact.ReplayRecorded(readTask(in)));
    }

    private static void writePage(Encoder out, StreamFact.PageKept page) {
        out.number(page.queueId()).number(page.pageId()).number(page.firstOffset());
        out.number(page.count()).number(page.bytes());
        out.number(page.lowestId()).number(page.highestId());
        out.number(page.firstAt()).number(page.lastAt());
    }

    private static StreamFact.PageKept readPage(Decoder in) {
        return new StreamFact.PageKept(
                in.number(),
                in.number(),
                in.number(),
                in.smallNumber(),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                in.number());
    }

    private static void writeTask(Encoder out, ReplayTask task) {
        ReplayTask.Progress progress = task.progress();
        writeOrder(out.uuid(task.id()), task.order());
        out.number(task.sourceId()).number(task.destinationId());
        out.number(task.startedAt()).number(task.endOffset());
        out.number(progress.nextOffset()).number(progress.reachedAt());
        out.number(progress.replayed()).number(progress.missed());
        out.number(STATUSES.code(task.status()));
    }

    private static ReplayTask readTask(Decoder in) {
        return new ReplayTask(
                in.uuid(),
                readOrder(in),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                new ReplayTask.Progress(in.number(), in.number(), in.number(), in.number()),
                STATUSES.read(in));
    }

    private static void writeOrder(Encoder out, ReplayOrder order) {
        Selector selector = order.selector();
        out.flag(order.source().isQueue()).text(order.source().name());
        out.text(order.destination()).number(SCOPES.code(order.scope()));
        out.number(order.since()).number(order.until());
        out.text(selector == null ? "" : selector.text());
        out.number(order.perSecond()).text(order.note());
    }

    private static ReplayOrder readOrder(Decoder in) {
        return new ReplayOrder(
                in.flag() ? Resource.queue(in.text()) : Resource.exchange(in.text()),
                in.text(),
                SCOPES.read(in),
                in.number(),
                in.number(),
                readSelector(in.text()),
                in.smallNumber(),
                in.text());
    }

    private static @Nullable Selector readSelector(String text) {
        return text.isEmpty() ? null : Selector.stored(text);
    }
}
