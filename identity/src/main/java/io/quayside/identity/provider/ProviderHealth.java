package io.quayside.identity.provider;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How the last call to one identity provider went. A change is logged once, not at each login. Thread-safe. */
public final class ProviderHealth {
    private static final Logger LOG = LoggerFactory.getLogger(ProviderHealth.class);

    private final String kind;
    private final String url;
    private State state = State.UNKNOWN;
    private String problem = "";

    public enum State {
        /** The provider has not been called yet. */
        UNKNOWN,
        UP,
        DOWN
    }

    /** @param problem empty unless the provider is down */
    public record Report(String kind, String url, State state, String problem) {}

    public ProviderHealth(String kind, String url) {
        this.kind = kind;
        this.url = url;
    }

    public synchronized void recordSuccess() {
        if (state == State.DOWN) {
            LOG.info("The {} {} answers again", kind, url);
        }
        state = State.UP;
        problem = "";
    }

    public synchronized void recordFailure(String why) {
        // The text may quote the provider's answer, which must not start a line of its own in the log.
        problem = why.replaceAll("\\p{Cntrl}", " ");
        if (state != State.DOWN) {
            LOG.warn("The {} {} cannot be used: {}", kind, url, problem);
        }
        state = State.DOWN;
    }

    public synchronized Report report() {
        return new Report(kind, url, state, problem);
    }
}
