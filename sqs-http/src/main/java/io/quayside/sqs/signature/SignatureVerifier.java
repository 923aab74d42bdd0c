package io.quayside.sqs.signature;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.User;
import io.quayside.core.binary.Digests;
import io.quayside.core.binary.Hmac;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Verifies the signatures of one connection's requests. Any region is accepted. */
public final class SignatureVerifier {
    private static final Duration MAX_SKEW = Duration.ofMinutes(15);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'")
            .withResolverStyle(ResolverStyle.STRICT)
            .withZone(ZoneOffset.UTC);

    /** Longer than any SDK's header, and short enough that an idle connection holds little. */
    private static final int MAX_CACHED_HEADER_LENGTH = 512;

    private final Authenticator authenticator;
    private final TemporaryCredentials temporary;
    private final InstantSource clock;
    private final MessageDigest sha256 = Digests.start("SHA-256");

    /** Cached, because a client signs with one key all day and deriving it takes four HMACs. */
    private @Nullable DerivedKey lastKey;

    /** Cached, because a busy client sends the same second many times. */
    private @Nullable ParsedTime lastTime;

    /** Cached, because a client's Authorization headers differ only in the signature at their end. */
    private @Nullable ParsedHeader lastHeader;

    private record ParsedHeader(String start, RequestSignature signature) {}

    private record ParsedTime(String text, Instant instant) {}

    private record DerivedKey(User.AccessKey accessKey, String scope, Hmac hmac) {}

    /** @param scope the service that the request was signed for, or null if signatures are not checked */
    public record Verified(RequestSigner signer, @Nullable String scope) {
        public void requireScope(AwsService service) {
            if (scope != null && !scope.equals(service.label)) {
                throw new AwsException(
                        AwsError.WRONG_SIGNATURE,
                        "Credential should be scoped to correct service: '" + service.label + "'.");
            }
        }
    }

    public SignatureVerifier(Authenticator authenticator, RoleSessionTokens tokens, InstantSource clock) {
        this.temporary = new TemporaryCredentials(authenticator, tokens, clock);
        this.authenticator = authenticator;
        this.clock = clock;
    }

    public Verified verify(HttpRequest request, Map<String, String> query, byte[] body, InetAddress from) {
        Optional<Authenticator.Signer> anyone = authenticator.anonymousSigner();
        if (anyone.isPresent()) {
            return new Verified(RequestSigner.of(anyone.get()), null);
        }
        RequestSignature signature = signatureOf(request.headers(), query);
        RequestSigner signer = RequestSignature.sessionToken(request.headers(), query)
                .map(token -> temporary.signer(signature.keyId(), token, from))
                .or(() -> authenticator.signer(signature.keyId(), from).map(RequestSigner::of))
                .orElseThrow(
                        () -> new AwsException(
                                AwsError.UNKNOWN_KEY,
                                "The access key is unknown, or is valid from the server's own machine only, and not through a proxy."));
        checkTime(signature);
        byte[] canonical = canonicalRequest(request, query, signature);
        Hmac key = derive(signer.key(), signature.scope());
        // Some presigners do not sign the body. An unsigned body could carry any parameter, so it must be empty.
        if (!matches(signature, key, canonical, hex(sha256.digest(body)))
                && !(body.length == 0 && matches(signature, key, canonical, "UNSIGNED-PAYLOAD".getBytes(ISO_8859_1)))) {
            throw new AwsException(
                    AwsError.WRONG_SIGNATURE, "The signature does not match the request. Check the secret access key.");
        }
        return new Verified(signer, signature.service());
    }

    /** The access key that a request names, or empty if its signature cannot be read. */
    public static Optional<String> claimedKey(HttpRequest request, Map<String, String> query) {
        try {
            return Optional.of(RequestSignature.of(request.headers(), query).keyId());
        } catch (AwsException unreadable) {
            return Optional.empty();
        }
    }

    private RequestSignature signatureOf(HttpHeaders headers, Map<String, String> query) {
        String header = headers.get(HttpHeaderNames.AUTHORIZATION);
        if (header == null) {
            return RequestSignature.of(headers, query);
        }
        if (lastHeader != null
                && header.length()
                        == lastHeader.start().length()
                                + lastHeader.signature().hex().length()
                && header.startsWith(lastHeader.start())) {
            return lastHeader
                    .signature()
                    .forNextRequest(headers, header.substring(lastHeader.start().length()));
        }
        RequestSignature parsed = RequestSignature.of(headers, query);
        if (header.length() <= MAX_CACHED_HEADER_LENGTH) {
            lastHeader = new ParsedHeader(
                    header.substring(0, header.length() - parsed.hex().length()), parsed);
        }
        return parsed;
    }

    private boolean matches(RequestSignature signature, Hmac key, byte[] canonical, byte[] bodyHash) {
        sha256.update(canonical);
        sha256.update(bodyHash);
        byte[] requestHash = hex(sha256.digest());
        String firstLines = RequestSignature.ALGORITHM + "\n" + signature.time() + "\n" + signature.scope() + "\n";
        byte[] expected = key.of(firstLines.getBytes(UTF_8), requestHash);
        return MessageDigest.isEqual(hex(expected), signature.hex().getBytes(UTF_8));
    }

    private void checkTime(RequestSignature signature) {
        Instant signedAt = parse(signature.time());
        Instant now = clock.instant();
        Duration age = Duration.between(signedAt, now);
        Duration lifetime = requireNonNullElse(signature.lifetime(), MAX_SKEW);
        if (age.compareTo(lifetime) > 0 || signedAt.isAfter(now.plus(MAX_SKEW))) {
            throw new AwsException(
                    AwsError.WRONG_SIGNATURE,
                    (age.isNegative() ? "Signature not yet current: " : "Signature expired: ") + signature.time()
                            + " is too far from the server's " + TIME.format(now) + ".");
        }
        if (!signature.time().regionMatches(0, signature.scope(), 0, "20260131".length())) {
            throw new AwsException(AwsError.WRONG_SIGNATURE, "The credential must be scoped to the day of X-Amz-Date.");
        }
    }

    private Instant parse(String time) {
        if (lastTime == null || !lastTime.text().equals(time)) {
            try {
                lastTime = new ParsedTime(time, TIME.parse(time, Instant::from));
            } catch (DateTimeParseException e) {
                throw RequestSignature.incomplete("X-Amz-Date is missing, or is not like 20260131T235959Z.");
            }
        }
        return lastTime.instant();
    }

    /** Returns the canonical request without its last line, which is the hash of the body. */
    private static byte[] canonicalRequest(HttpRequest request, Map<String, String> query, RequestSignature signature) {
        StringBuilder canonical = new StringBuilder(512)
                .append(request.method().name())
                .append('\n')
                .append(canonicalPath(request.uri()))
                .append('\n')
                .append(canonicalQuery(query))
                .append('\n');
        signature.signedHeaders().appendTo(canonical, request.headers());
        return canonical.toString().getBytes(ISO_8859_1);
    }

    /** Signature Version 4 encodes the already encoded path a second time. */
    private static String canonicalPath(String uri) {
        return uri.equals("/")
                ? uri
                : PercentEncoding.encode(new QueryStringDecoder(uri).rawPath()).replace("%2F", "/");
    }

    private static String canonicalQuery(Map<String, String> query) {
        if (query.isEmpty()) {
            return "";
        }
        SortedMap<String, String> sorted = new TreeMap<>();
        query.forEach((name, value) -> sorted.put(PercentEncoding.encode(name), PercentEncoding.encode(value)));
        sorted.remove(RequestSignature.IN_QUERY);
        return sorted.entrySet().stream()
                .map(field -> field.getKey() + "=" + field.getValue())
                .collect(Collectors.joining("&"));
    }

    private Hmac derive(User.AccessKey accessKey, String scope) {
        if (lastKey == null
                || !lastKey.accessKey().equals(accessKey)
                || !lastKey.scope().equals(scope)) {
            Hmac key = new Hmac(("AWS4" + accessKey.secret()).getBytes(UTF_8));
            for (String part : scope.split("/", -1)) {
                key = new Hmac(key.of(part.getBytes(UTF_8)));
            }
            lastKey = new DerivedKey(accessKey, scope, key);
        }
        return lastKey.hmac();
    }

    private static byte[] hex(byte[] digest) {
        return HexFormat.of().formatHex(digest).getBytes(ISO_8859_1);
    }
}
