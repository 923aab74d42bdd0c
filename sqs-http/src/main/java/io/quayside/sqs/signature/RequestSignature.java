package io.quayside.sqs.signature;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The signature fields of a request, from its headers or, if it is presigned, from its query string.
 *
 * @param scope the day, region and service that the key was derived for
 * @param lifetime how long a presigned request is valid, or null if the request is not presigned
 */
record RequestSignature(
        String keyId,
        String scope,
        String service,
        String time,
        SignedHeaders signedHeaders,
        String hex,
        @Nullable Duration lifetime) {
    static final String ALGORITHM = "AWS4-HMAC-SHA256";
    static final String IN_QUERY = "X-Amz-Signature";

    private static final Duration MAX_LIFETIME = Duration.ofDays(7);
    private static final Pattern AUTHORIZATION =
            Pattern.compile(ALGORITHM + " +Credential=([^, ]+), *SignedHeaders=([^, ]+), *Signature=([^, ]+)");
    private static final Pattern CREDENTIAL = Pattern.compile("([^/]+)/(\\d{8}/[^/]*/([^/]+)/aws4_request)");

    static RequestSignature of(HttpHeaders headers, Map<String, String> query) {
        String header = headers.get(HttpHeaderNames.AUTHORIZATION);
        if (header != null) {
            Matcher parts = AUTHORIZATION.matcher(header);
            if (!parts.matches()) {
                throw incomplete("The Authorization header is not " + ALGORITHM
                        + " with Credential, SignedHeaders and Signature.");
            }
            return of(parts.group(1), headers.get(AwsHeaders.DATE, ""), parts.group(2), parts.group(3), null);
        }
        if (!query.containsKey(IN_QUERY)) {
            throw new AwsException(
                    AwsError.MISSING_AUTHENTICATION,
                    "The request has no Signature Version 4, in an Authorization header or in its query string.");
        }
        if (!ALGORITHM.equals(query.get("X-Amz-Algorithm"))) {
            throw incomplete("X-Amz-Algorithm must be " + ALGORITHM + ".");
        }
        return of(
                query.getOrDefault("X-Amz-Credential", ""),
                query.getOrDefault("X-Amz-Date", ""),
                query.getOrDefault("X-Amz-SignedHeaders", ""),
                query.getOrDefault(IN_QUERY, ""),
                lifetime(query.getOrDefault("X-Amz-Expires", "900")));
    }

    /** The signature of another request, whose Authorization header differs from this one's only in its last field. */
    RequestSignature forNextRequest(HttpHeaders headers, String nextHex) {
        return new RequestSignature(
                keyId, scope, service, headers.get(AwsHeaders.DATE, ""), signedHeaders, nextHex, null);
    }

    /** Some SDKs send an empty token with a permanent key. */
    static Optional<String> sessionToken(HttpHeaders headers, Map<String, String> query) {
        return Optional.ofNullable(
                        headers.get(AwsHeaders.SESSION_TOKEN, query.get(AwsHeaders.SESSION_TOKEN.toString())))
                .filter(token -> !token.isEmpty());
    }

    static AwsException incomplete(String why) {
        return new AwsException(AwsError.INCOMPLETE_SIGNATURE, why);
    }

    private static RequestSignature of(
            String credential, String time, String signedHeaders, String hex, @Nullable Duration lifetime) {
        Matcher parts = CREDENTIAL.matcher(credential);
        if (!parts.matches()) {
            throw incomplete("The credential is not like KEY/20260131/REGION/SERVICE/aws4_request.");
        }
        return new RequestSignature(
                parts.group(1), parts.group(2), parts.group(3), time, new SignedHeaders(signedHeaders), hex, lifetime);
    }

    private static Duration lifetime(String seconds) {
        if (!seconds.matches("\\d{1,6}") || Long.parseLong(seconds) > MAX_LIFETIME.toSeconds()) {
            throw incomplete("X-Amz-Expires must be at most " + MAX_LIFETIME.toSeconds() + " seconds.");
        }
        return Duration.ofSeconds(Long.parseLong(seconds));
    }
}
