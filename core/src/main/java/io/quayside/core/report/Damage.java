package io.quayside.core.report;

import org.jspecify.annotations.Nullable;

/**
 * A queue or a vhost that is out of service, because its stored data is not what was written.
 *
 * @param queue null if it is the whole vhost
 * @param what where the damage is
 */
public record Damage(String vhost, @Nullable String queue, String what) {
    /** For clients, who need not know the server's files. */
    public String summary() {
        return (queue == null ? "" : "queue '" + queue + "' in ") + "vhost '" + vhost
                + "' is out of service, because its stored data is damaged";
    }

    /** For operators. */
    public String text() {
        return summary() + ": " + what
                + ". Nothing has been deleted. To keep all that is sound, stop the server and run"
                + " 'quayside check DATA_DIR --salvage NEW_DIR'";
    }
}
