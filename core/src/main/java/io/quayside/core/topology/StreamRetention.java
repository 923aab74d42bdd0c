package io.quayside.core.topology;

import io.quayside.core.message.Value;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How much a stream or an archive keeps. Either limit may be {@link QueueRules#NO_LIMIT}.
 *
 * @param stepBytes the most that retention removes at once, if its owner has stated that
 */
public record StreamRetention(long maxAgeMillis, long maxBytes, long stepBytes) {
    /** The key of a policy that gives an exchange an archive. */
    public static final String ARCHIVE_MAX_AGE = "archive-max-age";

    public static final String ARCHIVE_MAX_BYTES = "archive-max-length-bytes";

    static final Set<String> ARCHIVE_KEYS = Set.of(ARCHIVE_MAX_AGE, ARCHIVE_MAX_BYTES);

    static StreamRetention of(QueueDefinition stream) {
        return new StreamRetention(
                AgeNotation.millis(stream.stated(QueueSetting.MAX_AGE)).orElse(QueueRules.NO_LIMIT),
                QueueRules.limit(stream.stated(QueueSetting.MAX_LENGTH_BYTES)),
                QueueRules.limit(stream.stated(QueueSetting.STREAM_SEGMENT_BYTES)));
    }

    /**
     * Null unless the policy or the exchange's metadata asks for an archive. If both do, the longer age holds.
     *
     * @param policy the definition of the exchange's policy
     */
    static @Nullable StreamRetention ofArchive(Map<String, Value> policy, ResourceMetadata metadata) {
        long age = Math.max(
                AgeNotation.millis(policy.get(ARCHIVE_MAX_AGE)).orElse(0),
                AgeNotation.millis(Value.of(metadata.attribute(ARCHIVE_MAX_AGE)))
                        .orElse(0));
        return age == 0
                ? null
                : new StreamRetention(age, QueueRules.limit(policy.get(ARCHIVE_MAX_BYTES)), QueueRules.NO_LIMIT);
    }

    /** What is wrong with a policy's keys for an archive, if anything. */
    static Optional<String> objectionToArchive(Map<String, Value> policy) {
        Value bytes = policy.get(ARCHIVE_MAX_BYTES);
        Value age = policy.get(ARCHIVE_MAX_AGE);
        if (age == null) {
            return Optional.ofNullable(bytes).map(alone -> ARCHIVE_MAX_BYTES + " goes with " + ARCHIVE_MAX_AGE);
        }
        return QueueSetting.MAX_AGE
                .objection(age)
                .map(why -> ARCHIVE_MAX_AGE + " " + why)
                .or(() -> Optional.ofNullable(bytes)
                        .flatMap(QueueSetting.MAX_LENGTH_BYTES::objection)
                        .map(why -> ARCHIVE_MAX_BYTES + " " + why));
    }

    /** The settings of a stream that keeps this much. The age must have a limit. */
    public Map<String, Value> asSettings() {
        return Map.of(
                QueueSetting.QUEUE_TYPE.key(), Value.of(QueueSetting.STREAM),
                QueueSetting.MAX_AGE.key(), Value.of(maxAgeMillis / 1000 + "s"),
                QueueSetting.MAX_LENGTH_BYTES.key(), Value.of(maxBytes));
    }
}
