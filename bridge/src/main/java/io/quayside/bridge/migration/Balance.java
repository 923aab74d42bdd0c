package io.quayside.bridge.migration;

import io.quayside.bridge.spec.BridgeSpec;
import java.util.Optional;

/** Decides which way one queue's messages should go. They go where the consumers are, and never both ways at once. */
final class Balance {
    /** A shorter backlog is soon consumed where it is. */
    private static final long WORTH_SHARING = 100;

    private Balance() {}

    /** @param hasTakers whether an application consumes or polls there */
    record Side(boolean hasTakers, long ready) {}

    record Move(boolean inwards, long quota) {
        static final Move ALL_IN = new Move(true, Long.MAX_VALUE);
        static final Move ALL_OUT = new Move(false, Long.MAX_VALUE);

        boolean isLimited() {
            return quota != Long.MAX_VALUE;
        }
    }

    static Optional<Move> decide(BridgeSpec.Phase phase, Side here, Side there) {
        if (phase != BridgeSpec.Phase.START) {
            return Optional.of(phase == BridgeSpec.Phase.FINISH ? Move.ALL_IN : Move.ALL_OUT);
        } else if (here.hasTakers() != there.hasTakers()) {
            return Optional.of(here.hasTakers() ? Move.ALL_IN : Move.ALL_OUT);
        } else if (here.hasTakers()
                && Math.min(here.ready(), there.ready()) == 0
                && here.ready() + there.ready() >= WORTH_SHARING) {
            return Optional.of(new Move(here.ready() == 0, (here.ready() + there.ready()) / 2));
        }
        return Optional.empty();
    }
}
