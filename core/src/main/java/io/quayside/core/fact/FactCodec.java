package io.quayside.core.fact;

import static io.quayside.core.fact.TopologyCodec.readBinding;
import static io.quayside.core.fact.TopologyCodec.readExchange;
import static io.quayside.core.fact.TopologyCodec.readPolicy;
import static io.quayside.core.fact.TopologyCodec.readPolicyId;
import static io.quayside.core.fact.TopologyCodec.readQueue;
import static io.quayside.core.fact.TopologyCodec.writeBinding;
import static io.quayside.core.fact.TopologyCodec.writeExchange;
import static io.quayside.core.fact.TopologyCodec.writePolicy;
import static io.quayside.core.fact.TopologyCodec.writePolicyId;
import static io.quayside.core.fact.TopologyCodec.writeQueue;

import io.quayside.core.api.PublishOutcome;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.Fact.Bound;
import io.quayside.core.fact.Fact.DeduplicationRecorded;
import io.quayside.core.fact.Fact.DefaultQueueTypeSet;
import io.quayside.core.fact.Fact.Enqueued;
import io.quayside.core.fact.Fact.EntryKept;
import io.quayside.core.fact.Fact.ExchangeDeclared;
import io.quayside.core.fact.Fact.ExchangeDeleted;
import io.quayside.core.fact.Fact.LastIds;
import io.quayside.core.fact.Fact.Leased;
import io.quayside.core.fact.Fact.MetadataSet;
import io.quayside.core.fact.Fact.PageKept;
import io.quayside.core.fact.Fact.PolicyCleared;
import io.quayside.core.fact.Fact.PolicySet;
import io.quayside.core.fact.Fact.Purged;
import io.quayside.core.fact.Fact.QueueDeclared;
import io.quayside.core.fact.Fact.QueueDeleted;
import io.quayside.core.fact.Fact.QueueRetired;
import io.quayside.core.fact.Fact.RedriveRecorded;
import io.quayside.core.fact.Fact.Rejected;
import io.quayside.core.fact.Fact.Requeued;
import io.quayside.core.fact.Fact.Settled;
import io.quayside.core.fact.Fact.Subscribed;
import io.quayside.core.fact.Fact.Target;
import io.quayside.core.fact.Fact.Unbound;
import io.quayside.core.fact.Fact.Unsubscribed;
import io.quayside.core.fact.Fact.UntrackedDelivery;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.VhostLabel;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The stored form of facts. A tag's layout never changes, so a fact that gains a field gets a new tag. */
public final class FactCodec {

    private static final StoredEnum<PublishOutcome> PLACEMENTS = new StoredEnum<>(List.of(
            PublishOutcome.ACCEPTED, PublishOutcome.UNROUTABLE, PublishOutcome.QUEUE_FULL, PublishOutcome.DUPLICATE));

    private static final StoredEnum<Fact.HeldPageKept.Kind> HELD_KINDS = new StoredEnum<>(
            List.of(Fact.HeldPageKept.Kind.READY, Fact.HeldPageKept.Kind.LEASED, Fact.HeldPageKept.Kind.DELAYED));

    private static final Variants<Fact> FACTS = StreamCodec.addTo(new Variants<Fact>())
            .add(
                    1,
                    ExchangeDeclared.class,
                    (out, f) -> writeExchange(out, f.definition()),
                    in -> new ExchangeDeclared(readExchange(in)))
            .add(2, ExchangeDeleted.class, (out, f) -> out.text(f.name()), in -> new ExchangeDeleted(in.text()))
            .add(3, Bound.class, (out, f) -> writeBinding(out, f.binding()), in -> new Bound(readBinding(in)))
            .add(4, Unbound.class, (out, f) -> writeBinding(out, f.binding()), in -> new Unbound(readBinding(in)))
            .add(
                    5,
                    QueueDeclared.class,
                    (out, f) -> writeQueue(out.number(f.queueId()), f.definition())
                            .number(f.createdAt())
                            .number(f.modifiedAt()),
                    in -> new QueueDeclared(in.number(), readQueue(in), in.number(), in.number()))
            .add(6, QueueDeleted.class, (out, f) -> out.number(f.queueId()), in -> new QueueDeleted(in.number()))
            .add(
                    7,
                    Purged.class,
                    (out, f) -> out.number(f.queueId()).list(f.spared(), Encoder::number),
                    in -> new Purged(in.number(), in.list(Decoder::number), false))
            .addCase(
                    30,
                    Purged.class,
                    Purged::sparesLeased,
                    (out, f) -> out.number(f.queueId()).list(f.spared(), Encoder::number),
                    in -> new Purged(in.number(), in.list(Decoder::number), true))
            .add(
                    8,
                    Enqueued.class,
                    (out, f) -> out.number(f.messageId())
                            .number(f.fingerprint())
                            .number(f.size())
                            .number(f.bodyBytes())
                            .list(f.targets(), FactCodec::writeTarget),
                    in -> new Enqueued(
                            in.number(),
                            in.smallNumber(),
                            in.smallNumber(),
                            in.smallNumber(),
                            true,
                            in.list(FactCodec::readTarget)))
            .add(
                    9,
                    Leased.class,
                    (out, f) -> out.number(f.queueId())
                            .number(f.messageId())
                            .bits(f.token())
                            .number(f.until())
                            .number(f.firstLeasedAt()),
                    in -> new Leased(in.number(), in.number(), in.bits(), in.number(), in.number()))
            .add(
                    10,
                    Requeued.class,
                    (out, f) -> out.number(f.queueId()).number(f.messageId()).number(f.failures()),
                    in -> new Requeued(in.number(), in.number(), in.smallNumber()))
            .add(
                    11,
                    Settled.class,
                    (out, f) -> out.number(f.queueId()).number(f.messageId()),
                    in -> new Settled(in.number(), in.number()))
            .add(
                    12,
                    UntrackedDelivery.class,
                    (out, f) -> out.number(f.queueId()).flag(f.enabled()).number(f.uncertainUpTo()),
                    in -> new UntrackedDelivery(in.number(), in.flag(), in.number()))
            .add(
                    13,
                    LastIds.class,
                    (out, f) -> out.number(f.messageId()).number(f.queueId()).number(f.pageId()),
                    in -> new LastIds(in.number(), in.number(), in.number()))
            .addFormer(14, in -> readPage(in, false))
            .add(51, PageKept.class, FactCodec::writePage, in -> readPage(in, true))
            .add(15, EntryKept.class, FactCodec::writeEntry, in -> readEntry(in, rest -> ReturnHistory.NONE))
            .addCase(
                    41,
                    EntryKept.class,
                    f -> !f.returns().isEmpty(),
                    (out, f) -> ReturnHistoryCodec.write(writeEntry(out, f), f.returns()),
                    in -> readEntry(in, ReturnHistoryCodec::read))
            .add(
                    16,
                    Rejected.class,
                    (out, f) ->
                            out.number(f.queueId()).number(f.messageId()).number(MessageCodec.REASONS.code(f.reason())),
                    in -> new Rejected(in.number(), in.number(), MessageCodec.REASONS.read(in)))
            .add(17, PolicySet.class, (out, f) -> writePolicy(out, f.policy()), in -> new PolicySet(readPolicy(in)))
            .add(
                    18,
                    PolicyCleared.class,
                    (out, f) -> writePolicyId(out, f.id()),
                    in -> new PolicyCleared(readPolicyId(in)))
            .add(
                    19,
                    DefaultQueueTypeSet.class,
                    (out, f) -> out.text(f.type()),
                    in -> new DefaultQueueTypeSet(in.text()))
            .add(
                    20,
                    QueueRetired.class,
                    (out, f) -> out.number(f.queueId()).list(f.deadLetterIds(), Encoder::number),
                    in -> new QueueRetired(in.number(), in.list(Decoder::number)))
            .add(
                    21,
                    MetadataSet.class,
                    (out, f) ->
                            TopologyCodec.writeMetadata(TopologyCodec.writeResource(out, f.resource()), f.metadata()),
                    in -> new MetadataSet(TopologyCodec.readResource(in), TopologyCodec.readMetadata(in)))
            .add(
                    22,
                    Subscribed.class,
                    (out, f) -> TopologyCodec.writeSubscription(out, f.subscription()),
                    in -> new Subscribed(TopologyCodec.readSubscription(in)))
            .addCase(
                    27,
                    Subscribed.class,
                    f -> f.subscription().endpoint() != null,
                    (out, f) -> TopologyCodec.writeWithEndpoint(out, f.subscription()),
                    in -> new Subscribed(TopologyCodec.readWithEndpoint(in)))
            .addCase(
                    50,
                    Subscribed.class,
                    f -> f.subscription().origin().hasQueueIds(),
                    (out, f) -> TopologyCodec.writeWithQueueIds(out, f.subscription()),
                    in -> new Subscribed(TopologyCodec.readWithQueueIds(in)))
            .add(
                    23,
                    Unsubscribed.class,
                    (out, f) -> out.text(f.exchange()).text(f.queue()),
                    in -> new Unsubscribed(in.text(), in.text()))
            .add(
                    24,
                    DeduplicationRecorded.class,
                    (out, f) -> DeduplicationCodec.RECORDS.write(
                            TopologyCodec.writeResource(out, f.owner())
                                    .uuid(f.key())
                                    .number(f.until()),
                            f.record()),
                    in -> new DeduplicationRecorded(
                            TopologyCodec.readResource(in),
                            in.uuid(),
                            in.number(),
                            DeduplicationCodec.RECORDS.read(in)))
            .add(
                    25,
                    RedriveRecorded.class,
                    (out, f) -> RedriveCodec.write(out.number(f.queueId()), f.task()),
                    in -> new RedriveRecorded(in.number(), RedriveCodec.read(in)))
            .add(
                    26,
                    Fact.LabelSet.class,
                    (out, f) -> out.text(f.label().description()).list(f.label().tags(), Encoder::text),
                    in -> new Fact.LabelSet(new VhostLabel(in.text(), in.list(Decoder::text))))
            .add(
                    28,
                    Fact.SendsRecorded.class,
                    (out, f) -> out.uuid(f.producer())
                            .number(f.first())
                            .number(f.last())
                            .number(PLACEMENTS.code(f.outcome()))
                            .number(f.oldestUnanswered())
                            .number(f.at()),
                    in -> new Fact.SendsRecorded(
                            in.uuid(), in.number(), in.number(), PLACEMENTS.read(in), in.number(), in.number()))
            .add(
                    29,
                    Fact.Postponed.class,
                    (out, f) -> out.number(f.queueId()).number(f.messageId()).number(f.until()),
                    in -> new Fact.Postponed(in.number(), in.number(), in.number()))
            .addFormer(31, in -> readHeldPage(in, false))
            .add(52, Fact.HeldPageKept.class, FactCodec::writeHeldPage, in -> readHeldPage(in, true))
            .add(
                    32,
                    Fact.DeduplicationPageKept.class,
                    (out, f) -> out.number(f.pageId()).number(f.until()),
                    in -> new Fact.DeduplicationPageKept(in.number(), in.number()))
            .add(
                    33,
                    Fact.DeduplicationScopeSet.class,
                    (out, f) -> TopologyCodec.writeResource(out, f.owner()).bits(f.scope()),
                    in -> new Fact.DeduplicationScopeSet(TopologyCodec.readResource(in), in.bits()))
            .add(
                    34,
                    Fact.GroupHeldBack.class,
                    (out, f) -> out.number(f.queueId()).number(f.messageId()).uuid(f.group()),
                    in -> new Fact.GroupHeldBack(in.number(), in.number(), in.uuid()))
            .add(35, Fact.BranchPrepared.class, BranchCodec::writeBranch, BranchCodec::readBranch)
            .add(36, Fact.SendPrepared.class, BranchCodec::writeSend, BranchCodec::readSend)
            .add(37, Fact.ReceivePrepared.class, BranchCodec::writeReceive, BranchCodec::readReceive)
            .add(
                    38,
                    Fact.SendCommitted.class,
                    (out, f) -> out.number(f.queueId()).number(f.messageId()),
                    in -> new Fact.SendCommitted(in.number(), in.number()))
            .add(
                    39,
                    Fact.BranchDecided.class,
                    (out, f) -> out.number(f.branch()).flag(f.committed()),
                    in -> new Fact.BranchDecided(in.number(), in.flag()))
            .add(
                    40,
                    Fact.BranchEnded.class,
                    (out, f) -> out.number(f.branch()),
                    in -> new Fact.BranchEnded(in.number()))
            .add(
                    42,
                    Fact.ReturnRecorded.class,
                    (out, f) -> ReturnHistoryCodec.write(out.number(f.queueId()).number(f.messageId()), f.history()),
                    in -> new Fact.ReturnRecorded(in.number(), in.number(), ReturnHistoryCodec.read(in)))
            .add(
                    43,
                    Fact.QueuePaused.class,
                    (out, f) -> out.number(f.queueId()).flag(f.paused()),
                    in -> new Fact.QueuePaused(in.number(), in.flag()))
            .add(44, Fact.HeaderIdRecorded.class, DeduplicationCodec::writeHeaderId, DeduplicationCodec::readHeaderId)
            .add(
                    45,
                    Fact.HeaderIdPageKept.class,
                    DeduplicationCodec::writeHeaderIdPage,
                    DeduplicationCodec::readHeaderIdPage);

    private FactCodec() {}

    public static Encoder write(Encoder out, List<Fact> facts) {
        return out.list(facts, FACTS::write);
    }

    public static void read(Decoder in, Consumer<Fact> each) {
        for (long left = in.number(); left > 0; left--) {
            each.accept(FACTS.read(in));
        }
    }

    private static void writeTarget(Encoder out, Target target) {
        out.number(target.queueId())
                .number(target.lane())
                .number(storedExpiry(target.expiry()))
                .number(target.visibleAt())
                .number(target.group());
    }

    private static Target readTarget(Decoder in) {
        return new Target(in.number(), in.smallNumber(), readExpiry(in), in.number(), in.number());
    }

    private static void writePage(Encoder out, PageKept page) {
        out.number(page.queueId()).number(page.lane()).number(page.pageId());
        out.number(page.firstId())
                .number(page.lastId())
                .number(page.count())
                .number(page.bodyBytes())
                .number(page.storedBytes())
                .number(storedExpiry(page.earliestExpiry()))
                .number(storedExpiry(page.earliestRetained()))
                .flag(page.hasGroups());
    }

    private static void writeHeldPage(Encoder out, Fact.HeldPageKept page) {
        writePage(out, page.summary());
        out.number(HELD_KINDS.code(page.kind()))
                .number(page.latestHiddenUntil())
                .bytes(page.idSteps());
    }

    private static Fact.HeldPageKept readHeldPage(Decoder in, boolean hasStoredBytes) {
        return new Fact.HeldPageKept(readPage(in, hasStoredBytes), HELD_KINDS.read(in), in.number(), in.bytes());
    }

    /** Without the size of the page's messages, the size of their bodies stands in for it. */
    private static PageKept readPage(Decoder in, boolean hasStoredBytes) {
        long queueId = in.number();
        int lane = in.smallNumber();
        long pageId = in.number();
        long firstId = in.number();
        long lastId = in.number();
        int count = in.smallNumber();
        long bodyBytes = in.number();
        return new PageKept(
                queueId,
                lane,
                pageId,
                firstId,
                lastId,
                count,
                bodyBytes,
                hasStoredBytes ? in.number() : bodyBytes,
                readExpiry(in),
                readExpiry(in),
                in.flag());
    }

    private static Encoder writeEntry(Encoder out, EntryKept entry) {
        out.number(entry.queueId())
                .number(entry.messageId())
                .number(entry.lane())
                .number(entry.size())
                .number(entry.bodyBytes());
        out.number(entry.fingerprint())
                .number(entry.group())
                .number(storedExpiry(entry.expiry()))
                .number(entry.hiddenUntil());
        return out.flag(entry.delivered())
                .number(entry.failures())
                .bits(entry.token())
                .number(entry.firstLeasedAt());
    }

    private static EntryKept readEntry(Decoder in, Function<Decoder, ReturnHistory> returns) {
        return new EntryKept(
                in.number(),
                in.number(),
                in.smallNumber(),
                in.smallNumber(),
                in.smallNumber(),
                in.smallNumber(),
                in.number(),
                readExpiry(in),
                in.number(),
                in.flag(),
                in.smallNumber(),
                in.bits(),
                in.number(),
                returns.apply(in));
    }

    /** Most messages never expire, so "never" gets the one-byte form. The sign goes into the lowest bit. */
    private static long storedExpiry(long expiry) {
        return expiry == Timers.NEVER ? 1 : (Math.abs(expiry) << 1) | (expiry >>> 63);
    }

    private static long readExpiry(Decoder in) {
        long stored = in.number();
        if (stored == 1) {
            return Timers.NEVER;
        }
        return (stored & 1) == 0 ? stored >>> 1 : -(stored >>> 1);
    }
}
