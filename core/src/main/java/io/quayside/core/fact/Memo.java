package io.quayside.core.fact;

import io.quayside.core.request.Receipt;
import io.quayside.core.request.Sent;
import java.util.List;

/** What became of a request that a client may repeat. */
public sealed interface Memo {
    record OfSend(Sent sent) implements Memo {}

    /** @param deadline when the leases were to end */
    record OfReceive(List<Receipt> receipts, long deadline) implements Memo {}
}
