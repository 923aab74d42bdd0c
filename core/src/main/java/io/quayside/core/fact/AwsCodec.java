package io.quayside.core.fact;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.request.MoveTask;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Sent;
import io.quayside.core.topology.Profile;
import io.quayside.core.topology.TopicSubscription;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The stored form of what only SQS and SNS ask for. */
final class AwsCodec {
    private static final StoredEnum<MoveTask.Status> MOVE_STATUSES = new StoredEnum<>(List.of(
            MoveTask.Status.RUNNING,
            MoveTask.Status.COMPLETED,
            MoveTask.Status.CANCELLED,
            MoveTask.Status.NO_DESTINATION,
            MoveTask.Status.NO_ORIGIN,
            MoveTask.Status.TOO_LARGE,
            MoveTask.Status.DAMAGED));

    static final Variants<Memo> MEMOS = new Variants<Memo>()
            .add(
                    0,
                    Memo.OfSend.class,
                    (out, memo) ->
                            out.uuid(memo.sent().messageId()).number(memo.sent().sequence()),
                    in -> new Memo.OfSend(new Sent(in.uuid(), in.number())))
            .add(
                    1,
                    Memo.OfReceive.class,
                    (out, memo) ->
                            out.list(memo.receipts(), AwsCodec::writeReceipt).number(memo.deadline()),
                    in -> new Memo.OfReceive(in.list(AwsCodec::readReceipt), in.number()));

    private AwsCodec() {}

    static void writeProfile(Encoder out, Profile profile) {
        out.text(profile.accessPolicy());
        writeTexts(out, profile.attributes());
        writeTexts(out, profile.tags());
    }

    static Profile readProfile(Decoder in) {
        return new Profile(in.text(), readTexts(in), readTexts(in));
    }

    static void writeSubscription(Encoder out, TopicSubscription subscription) {
        TopicSubscription.Origin origin = subscription.origin();
        out.text(subscription.exchange()).text(subscription.queue());
        out.text(origin.principalArn()).text(origin.topicArn()).text(origin.serverUrl());
        out.flag(subscription.raw()).text(subscription.filterPolicy()).flag(subscription.filtersBody());
        out.text(subscription.redriveQueue());
    }

    static TopicSubscription readSubscription(Decoder in) {
        return new TopicSubscription(
                in.text(),
                in.text(),
                new TopicSubscription.Origin(in.text(), in.text(), in.text()),
                in.flag(),
                in.text(),
                in.flag(),
                in.text());
    }

    static void writeWithEndpoint(Encoder out, TopicSubscription subscription) {
        writeSubscription(out, subscription);
        out.text(requireNonNull(subscription.endpoint()).url()).flag(!subscription.isPending());
    }

    static TopicSubscription readWithEndpoint(Decoder in) {
        return readSubscription(in).at(new TopicSubscription.Endpoint(in.text(), in.flag()));
    }

    static void writeMove(Encoder out, MoveTask task) {
        out.uuid(task.id()).text(task.destination()).number(task.perSecond()).number(task.startedAt());
        out.number(task.toMove()).number(task.moved()).number(MOVE_STATUSES.code(task.status()));
    }

    static MoveTask readMove(Decoder in) {
        return new MoveTask(
                in.uuid(),
                in.text(),
                in.smallNumber(),
                in.number(),
                in.number(),
                in.number(),
                MOVE_STATUSES.read(in),
                "");
    }

    private static void writeReceipt(Encoder out, Receipt receipt) {
        out.number(receipt.queueId()).number(receipt.messageId()).bits(receipt.token());
    }

    private static Receipt readReceipt(Decoder in) {
        return new Receipt(in.number(), in.number(), in.bits());
    }

    private static void writeTexts(Encoder out, Map<String, String> texts) {
        out.list(texts.entrySet(), (to, named) -> to.text(named.getKey()).text(named.getValue()));
    }

    private static Map<String, String> readTexts(Decoder in) {
        Map<String, String> texts = new TreeMap<>();
        for (long left = in.number(); left > 0; left--) {
            texts.put(in.text(), in.text());
        }
        return texts;
    }
}
