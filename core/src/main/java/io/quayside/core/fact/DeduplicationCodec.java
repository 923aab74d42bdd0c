package io.quayside.core.fact;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.api.Receipt;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;

/** The stored form of a {@link DeduplicationRecord}, and of the facts about header ids. */
final class DeduplicationCodec {

    static final Variants<DeduplicationRecord> RECORDS = new Variants<DeduplicationRecord>()
            .add(
                    0,
                    DeduplicationRecord.OfSend.class,
                    (out, record) -> out.uuid(record.accepted().messageId())
                            .number(record.accepted().sequence()),
                    in -> new DeduplicationRecord.OfSend(new AcceptedMessage(in.uuid(), in.number())))
            .add(
                    1,
                    DeduplicationRecord.OfReceive.class,
                    (out, record) -> out.list(record.receipts(), DeduplicationCodec::writeReceipt)
                            .number(record.deadline()),
                    in -> new DeduplicationRecord.OfReceive(in.list(DeduplicationCodec::readReceipt), in.number()));

    private DeduplicationCodec() {}

    static void writeHeaderId(Encoder out, Fact.HeaderIdRecorded fact) {
        TopologyCodec.writeResource(out, fact.owner()).uuid(fact.key()).number(fact.until());
        out.uuid(fact.accepted().messageId()).number(fact.accepted().sequence());
    }

    static Fact.HeaderIdRecorded readHeaderId(Decoder in) {
        return new Fact.HeaderIdRecorded(
                TopologyCodec.readResource(in), in.uuid(), in.number(), new AcceptedMessage(in.uuid(), in.number()));
    }

    static void writeHeaderIdPage(Encoder out, Fact.HeaderIdPageKept fact) {
        TopologyCodec.writeResource(out, fact.owner())
                .number(fact.page().pageId())
                .number(fact.page().until());
    }

    static Fact.HeaderIdPageKept readHeaderIdPage(Decoder in) {
        return new Fact.HeaderIdPageKept(
                TopologyCodec.readResource(in), new Fact.DeduplicationPageKept(in.number(), in.number()));
    }

    private static void writeReceipt(Encoder out, Receipt receipt) {
        out.number(receipt.queueId()).number(receipt.messageId()).bits(receipt.token());
    }

    private static Receipt readReceipt(Decoder in) {
        return new Receipt(in.number(), in.number(), in.bits());
    }
}
