package io.quayside.bridge.migration.aws;

import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.bridge.spec.AwsAccess;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queues and topics that a migration moves.
 *
 * @param prefixes the starts of their names, or none for all. The queues that they feed are moved with them
 * @param includesTopics false to make no call to SNS
 */
public record AwsSelection(AwsAccess access, List<String> prefixes, boolean includesTopics) {
    /** What precedes the region in the option {@code --from}. */
    public static final String SCHEME = "aws:";

    public static boolean isAws(String from) {
        return from.equals("aws") || from.startsWith(SCHEME);
    }

    /** Checks the options {@code --from} and {@code --aws-endpoint}. */
    public static AwsAccess accessTo(String from, @Nullable URI endpoint, String accessKey, String secretKey) {
        if (!from.matches(SCHEME + "[a-z0-9-]+")) {
            throw new ManagementException(Reason.INVALID_ARGUMENT, "--from needs AWS's region, like aws:eu-west-1");
        } else if (endpoint != null
                && (endpoint.getHost() == null
                        || endpoint.getUserInfo() != null
                        || !String.valueOf(endpoint.getScheme()).matches("https?"))) {
            throw new ManagementException(Reason.INVALID_ARGUMENT, "--aws-endpoint must be like http://host:9324");
        }
        return new AwsAccess(from.substring(SCHEME.length()), endpoint, accessKey, secretKey);
    }

    boolean matches(String name) {
        return prefixes.isEmpty() || prefixes.stream().anyMatch(name::startsWith);
    }
}
