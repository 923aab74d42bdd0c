package io.quayside.bridge.pump;

import io.quayside.mapping.sqs.SqsRules;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bridge's counts, state and last error. A bridge's errors reach the log and the API only through this class, which
 * removes secrets from them. Thread-safe.
 */
public final class BridgeStats {
    public static final long UNKNOWN_BACKLOG = -1;

    private static final Logger LOG = LoggerFactory.getLogger(BridgeStats.class);
    private static final int MAX_ERROR_LENGTH = 500;

    public enum Component {
        SOURCE,
        TARGET,
        PARKING
    }

    public enum State {
        STARTING,
        RUNNING,
        RETRYING,
        PAUSED,
        HALTED
    }

    /**
     * @param repeated how many of the moved messages had been delivered or sent before, and so may have arrived twice
     * @param skipped copies that no queue at the target was bound for, or that had come from the target
     * @param backlog {@link #UNKNOWN_BACKLOG} if it is not known
     */
    public record Snapshot(
            State state,
            long moved,
            long repeated,
            long skipped,
            long parked,
            long backlog,
            String lastError,
            long lastErrorAt) {}

    private final String name;
    private final List<String> secrets;
    private final @Nullable BridgeStats parent;
    private final Map<Component, Boolean> isHealthy = new EnumMap<>(Component.class);
    private boolean halted;
    private long moved;
    private long repeated;
    private long skipped;
    private long parked;
    private long backlog = UNKNOWN_BACKLOG;
    private String lastError = "";
    private long lastErrorAt;

    public BridgeStats(String name, List<String> secrets) {
        this(name, secrets, null);
    }

    private BridgeStats(String name, List<String> secrets, @Nullable BridgeStats parent) {
        this.name = name;
        this.secrets = secrets;
        this.parent = parent;
    }

    /** Returns statistics for a part of this bridge, whose counts and errors are added to these too. */
    public BridgeStats child() {
        return new BridgeStats(name, secrets, this);
    }

    /** Takes over the counts and the last error of the same bridge's earlier run, such as before a pause. */
    public synchronized void continueFrom(Snapshot earlier) {
        moved = earlier.moved();
        repeated = earlier.repeated();
        skipped = earlier.skipped();
        parked = earlier.parked();
        lastError = earlier.lastError();
        lastErrorAt = earlier.lastErrorAt();
    }

    String name() {
        return name;
    }

    public synchronized Snapshot snapshot() {
        State state = halted
                ? State.HALTED
                : isHealthy.containsValue(false)
                        ? State.RETRYING
                        : isHealthy.containsKey(Component.SOURCE) ? State.RUNNING : State.STARTING;
        return new Snapshot(state, moved, repeated, skipped, parked, backlog, lastError, lastErrorAt);
    }

    synchronized void moved(boolean wasDeliveredBefore) {
        moved++;
        repeated += wasDeliveredBefore ? 1 : 0;
        if (parent != null) {
            parent.moved(wasDeliveredBefore);
        }
    }

    synchronized void skipped() {
        skipped++;
        Optional.ofNullable(parent).ifPresent(BridgeStats::skipped);
    }

    synchronized void parked() {
        parked++;
        Optional.ofNullable(parent).ifPresent(BridgeStats::parked);
    }

    public synchronized void backlog(long messages) {
        backlog = messages;
    }

    public synchronized void markHealthy(Component component) {
        if (Boolean.FALSE.equals(isHealthy.put(component, true)) && parent == null) {
            LOG.info("Bridge '{}': its {} works again", name, component.name().toLowerCase(Locale.ROOT));
        }
    }

    /** Only the first of a run of failures is logged. */
    public synchronized void markFailing(Component component, String error) {
        recordError(component.name().toLowerCase(Locale.ROOT) + ": " + error);
        if (!Boolean.FALSE.equals(isHealthy.put(component, false))) {
            LOG.warn("Bridge '{}' will keep trying its {}", name, lastError);
        }
    }

    public synchronized void halt(String error) {
        halted = true;
        recordError(error);
        LOG.error("Bridge '{}' has halted until it is resumed: {}", name, lastError);
    }

    synchronized void warn(String warning) {
        recordError(warning);
        LOG.warn("Bridge '{}': {}", name, lastError);
    }

    /** Records an error that leaves the bridge working. */
    synchronized void recordError(String error) {
        lastError = sanitize(error);
        lastErrorAt = System.currentTimeMillis();
        Optional.ofNullable(parent).ifPresent(stats -> stats.recordError(error));
    }

    /** Returns the error without secrets, and short and plain enough for a header of any protocol. */
    public String sanitize(String error) {
        String text = error;
        for (String secret : secrets) {
            text = text.replaceAll("(?<![\\w-])" + Pattern.quote(secret) + "(?![\\w-])", "***");
        }
        return text.codePoints()
                .limit(MAX_ERROR_LENGTH)
                .map(each -> each < ' ' || !SqsRules.allowsCharacter(each) ? ' ' : each)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }
}
