package io.quayside.core.journal;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.fact.MessageCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A writer's calls to its journal, encoded so that another node's journal can repeat them. */
public final class ReplicationBatch {
    private static final int BATCH = 1;
    private static final int REPLAYED_PAGE = 2;
    private static final int CHECKPOINT = 3;

    private final Encoder out = new Encoder();

    public interface Reader {
        void batch(Batch batch) throws IOException;

        /** A page that the leader stored during its recovery, and so already has in its own files. */
        void replayedPage(Batch page) throws IOException;

        void checkpoint(Checkpoint checkpoint) throws IOException;
    }

    /** True if the batch has anything for other nodes. A batch that is only a fence, or only spills messages, has not. */
    public static boolean isNeededFor(Batch batch) {
        return !batch.facts.isEmpty() || !batch.bodies.isEmpty() || !batch.pages.isEmpty();
    }

    /** Leaves out the batch's transient messages, which stay on the leader. */
    public void add(Batch batch) {
        FactCodec.write(out.number(BATCH), batch.facts)
                .list(
                        batch.bodies,
                        (to, body) -> to.number(body.id())
                                .bytes(
                                        MessageCodec.prefix(body.message()),
                                        body.message().body()))
                .list(
                        batch.pages.entrySet(),
                        (to, page) -> to.number(page.getKey()).bytes(page.getValue()));
    }

    public void addReplayedPage(long pageId, PageSlots slots) {
        out.number(REPLAYED_PAGE).number(pageId).bytes(slots.encode());
    }

    public void add(Checkpoint checkpoint) {
        FactCodec.write(out.number(CHECKPOINT), checkpoint.facts())
                .list(
                        checkpoint.pages(),
                        (to, page) -> to.number(page.pageId())
                                .number(page.messageIds().first())
                                .number(page.messageIds().last())
                                .number(page.bytes()))
                .bytes(checkpoint.held().encode());
        checkpoint.released().write(out);
    }

    public int length() {
        return out.length();
    }

    public ByteBuffer bytes() {
        return out.view();
    }

    public static void read(byte[] bytes, Reader reader) throws IOException {
        for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
            int kind = in.smallNumber();
            switch (kind) {
                case BATCH -> reader.batch(readBatch(in));
                case REPLAYED_PAGE -> reader.replayedPage(readPage(in, new Batch()));
                case CHECKPOINT -> reader.checkpoint(readCheckpoint(in));
                default -> throw new IOException("the leader has sent a record of the unknown kind " + kind);
            }
        }
    }

    private static Batch readBatch(Decoder in) {
        Batch batch = new Batch();
        FactCodec.read(in, batch::record);
        for (long left = in.number(); left > 0; left--) {
            batch.store(in.number(), MessageCodec.read(in.bytes()));
        }
        for (long left = in.number(); left > 0; left--) {
            readPage(in, batch);
        }
        return batch;
    }

    private static Batch readPage(Decoder in, Batch into) {
        into.storePage(in.number(), in.bytes());
        return into;
    }

    private static Checkpoint readCheckpoint(Decoder in) {
        List<Fact> facts = new ArrayList<>();
        FactCodec.read(in, facts::add);
        return new Checkpoint(
                facts,
                in.list(from -> new Checkpoint.StoredPage(
                        from.number(), new IdRange(from.number(), from.number()), from.smallNumber())),
                PageSlots.decode(in.bytes()),
                ReleasedMessages.read(in));
    }
}
