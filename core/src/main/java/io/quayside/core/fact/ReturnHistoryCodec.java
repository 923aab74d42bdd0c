package io.quayside.core.fact;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.ReturnHistory;

/** The stored form of a {@link ReturnHistory}. */
public final class ReturnHistoryCodec {
    private ReturnHistoryCodec() {}

    public static void write(Encoder out, ReturnHistory history) {
        ValueCodec.writeTable(out.number(history.uncounted()), history.annotations());
    }

    public static ReturnHistory read(Decoder in) {
        ReturnHistory history = new ReturnHistory(in.smallNumber(), ValueCodec.readTable(in));
        return history.isEmpty() ? ReturnHistory.NONE : history;
    }
}
