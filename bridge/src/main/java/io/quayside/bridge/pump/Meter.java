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

/** What a bridge has done, and what is wrong with it. Thread-safe. Errors reach the log and the API only through here. */
public final class Meter {
    public static final long UNKNOWN_BACKLOG = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Meter.class);
    private static final int MAX_ERROR_LENGTH = 500;

    public enum Part {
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
     * @param repeated those of {@code moved} that had been delivered or sent before, and which may so have arrived twice
     * @param skipped copies that nobody at the target wanted, or that had come from there
     * @param backlog {@link #UNKNOWN_BACKLOG} if it is not known
     */
    public record Reading(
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
    private final @Nullable Meter whole;
    private final Map<Part, Boolean> isFine = new EnumMap<>(Part.class);
    private boolean halted;
    private long moved;
    private long repeated;
    private long skipped;
    private long parked;
    private long backlog = UNKNOWN_BACKLOG;
    private String lastError = "";
    private long lastErrorAt;

    public Meter(String name, List<String> secrets) {
        this(name, secrets, null);
    }

    private Meter(String name, List<String> secrets, @Nullable Meter whole) {
        this.name = name;
        this.secrets = secrets;
        this.whole = whole;
    }

    /** A meter whose counts and errors are this one's too. */
    public Meter share() {
        return new Meter(name, secrets, this);
    }

    String name() {
        return name;
    }

    public synchronized Reading read() {
        State state = halted
                ? State.HALTED
                : isFine.containsValue(false)
                        ? State.RETRYING
                        : isFine.containsKey(Part.SOURCE) ? State.RUNNING : State.STARTING;
        return new Reading(state, moved, repeated, skipped, parked, backlog, lastError, lastErrorAt);
    }

    synchronized void moved(boolean wasDeliveredBefore) {
        moved++;
        repeated += wasDeliveredBefore ? 1 : 0;
        if (whole != null) {
            whole.moved(wasDeliveredBefore);
        }
    }

    synchronized void skipped() {
        skipped++;
        Optional.ofNullable(whole).ifPresent(Meter::skipped);
    }

    synchronized void parked() {
        parked++;
        Optional.ofNullable(whole).ifPresent(Meter::parked);
    }

    public synchronized void backlog(long messages) {
        backlog = messages;
    }

    public synchronized void fine(Part part) {
        if (Boolean.FALSE.equals(isFine.put(part, true)) && whole == null) {
            LOG.info("Bridge '{}': its {} works again", name, part.name().toLowerCase(Locale.ROOT));
        }
    }

    /** Only the first of a run of failures is logged. */
    public synchronized void trouble(Part part, String error) {
        note(part.name().toLowerCase(Locale.ROOT) + ": " + error);
        if (!Boolean.FALSE.equals(isFine.put(part, false))) {
            LOG.warn("Bridge '{}' will keep trying its {}", name, lastError);
        }
    }

    public synchronized void halt(String error) {
        halted = true;
        note(error);
        LOG.error("Bridge '{}' has halted until it is resumed: {}", name, lastError);
    }

    synchronized void warn(String warning) {
        note(warning);
        LOG.warn("Bridge '{}': {}", name, lastError);
    }

    /** For an error that leaves the bridge working. */
    synchronized void note(String error) {
        lastError = scrubbed(error);
        lastErrorAt = System.currentTimeMillis();
        Optional.ofNullable(whole).ifPresent(meter -> meter.note(error));
    }

    /** Without secrets, and short and plain enough for any header. */
    public String scrubbed(String error) {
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
