package io.quayside.bridge.pump;

import java.io.IOException;
import java.util.List;

/** One connection to where messages come from. It is called on the pump's thread, and reports to its {@link Intake}. */
public interface Source {
    interface Opener {
        Source open(Intake intake) throws IOException;
    }

    /** A source that can take its messages back at no cost to them, while they would only wait in memory. */
    interface Reclaiming extends Source {
        /** Stops delivering, takes back all that is not settled, and then says {@link Intake#gaveBack}. */
        void takeBack();

        void deliverAgain();
    }

    /** They have arrived elsewhere, and can go. */
    void settle(List<Long> tickets);

    /** It says {@link Intake#ended} after the last message. */
    void stopTaking();

    /** Gives back whatever is not settled. */
    void close();

    /** Called every few seconds. A binding goes with its exchange, and must be made again when that is back. */
    void keepUp() throws IOException;
}
