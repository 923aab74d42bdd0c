package io.quayside.sqs.signature;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import io.quayside.sqs.api.PercentEncoding;
import io.quayside.sqs.api.SqsError;
import io.quayside.sqs.api.SqsFault;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Verifies the signatures of one connection's requests. Any region is accepted. */
public final class SignatureCheck {
    private static final String ALGORITHM = "AWS4-HMAC-SHA256";
    private static final Duration MAX_SKEW = Duration.ofMinutes(15);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'")
            .withResolverStyle(ResolverStyle.STRICT)
            .withZone(ZoneOffset.UTC);
    private static final Pattern AUTHORIZATION = Pattern.compile(ALGORITHM
            + " +Credential=(?<key>[^/, ]+)/(?<scope>(?<day>\\d{8})/[^/, ]*/(?<service>[^/, ]+)/aws4_request),"
            + " *SignedHeaders=(?<headers>[^, ]+), *Signature=(?<signature>[0-9a-f]{64})");
    private static final Pattern SPACES = Pattern.compile(" {2,}");

    private final Gatekeeper gatekeeper;
    private final InstantSource clock;
    private final MessageDigest sha256;
    private final Mac hmac;

    /** A client signs with one key all day, and deriving it takes four more HMACs. */
    private @Nullable DerivedKey lastKey;

    private record DerivedKey(User.AccessKey accessKey, String scope, SecretKeySpec key) {}

    public SignatureCheck(Gatekeeper gatekeeper, InstantSource clock) {
        this.gatekeeper = gatekeeper;
        this.clock = clock;
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256");
            this.hmac = Mac.getInstance("HmacSHA256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public Gatekeeper.Signer verify(FullHttpRequest request, byte[] body, InetAddress from) {
        return gatekeeper.uncheckedSigner().orElseGet(() -> signer(request, body, from));
    }

    private Gatekeeper.Signer signer(FullHttpRequest request, byte[] body, InetAddress from) {
        String header = request.headers().get(HttpHeaderNames.AUTHORIZATION);
        if (header == null) {
            throw new SqsFault(SqsError.MISSING_AUTHENTICATION, "The request has no Authorization header.");
        }
        Matcher authorization = AUTHORIZATION.matcher(header);
        if (!authorization.matches()) {
            throw new SqsFault(
                    SqsError.INCOMPLETE_SIGNATURE,
                    "The Authorization header is not " + ALGORITHM + " with Credential, SignedHeaders and Signature.");
        }
        Gatekeeper.Signer signer = gatekeeper
                .signer(authorization.group("key"), from)
                .orElseThrow(() -> new SqsFault(
                        SqsError.UNKNOWN_KEY,
                        "The access key is unknown, or is valid from the server's own machine only."));
        String time = request.headers().get("X-Amz-Date", "");
        checkScope(authorization, time);
        String canonical = canonicalRequest(request, authorization.group("headers"), body);
        String toSign =
                String.join("\n", ALGORITHM, time, authorization.group("scope"), hash(canonical.getBytes(ISO_8859_1)));
        byte[] expected = sign(derive(signer.key(), authorization.group("scope")), toSign);
        if (!MessageDigest.isEqual(expected, HexFormat.of().parseHex(authorization.group("signature")))) {
            throw new SqsFault(
                    SqsError.WRONG_SIGNATURE, "The signature does not match the request. Check the secret access key.");
        }
        return signer;
    }

    private void checkScope(Matcher authorization, String time) {
        Instant signedAt;
        try {
            signedAt = TIME.parse(time, Instant::from);
        } catch (DateTimeParseException e) {
            throw new SqsFault(
                    SqsError.INCOMPLETE_SIGNATURE,
                    "The X-Amz-Date header is missing, or is not like 20260131T235959Z.");
        }
        if (Duration.between(signedAt, clock.instant()).abs().compareTo(MAX_SKEW) > 0) {
            throw new SqsFault(
                    SqsError.WRONG_SIGNATURE,
                    "Signature expired: " + time + " is more than 15 minutes from the server's "
                            + TIME.format(clock.instant()) + ".");
        }
        if (!time.startsWith(authorization.group("day"))
                || !authorization.group("service").equals("sqs")) {
            throw new SqsFault(
                    SqsError.WRONG_SIGNATURE,
                    "The credential must be scoped to the day of X-Amz-Date and to the service 'sqs'.");
        }
    }

    private String canonicalRequest(FullHttpRequest request, String signedHeaders, byte[] body) {
        List<String> names = List.of(signedHeaders.split(";", -1));
        if (!names.contains("host")
                || (request.headers().contains("X-Amz-Target") && !names.contains("x-amz-target"))) {
            throw new SqsFault(
                    SqsError.INCOMPLETE_SIGNATURE,
                    "The headers Host and X-Amz-Target must be among the SignedHeaders.");
        }
        StringBuilder headers = new StringBuilder();
        for (String name : names) {
            headers.append(name)
                    .append(':')
                    .append(SPACES.matcher(String.join(",", request.headers().getAll(name)))
                            .replaceAll(" "))
                    .append('\n');
        }
        QueryStringDecoder uri = new QueryStringDecoder(request.uri());
        // The path is encoded once more than it was sent.
        String path = PercentEncoding.encode(uri.rawPath()).replace("%2F", "/");
        return String.join(
                "\n", request.method().name(), path, canonicalQuery(uri), headers, signedHeaders, hash(body));
    }

    private static String canonicalQuery(QueryStringDecoder uri) {
        SortedMap<String, List<String>> sorted = new TreeMap<>();
        try {
            uri.parameters()
                    .forEach((name, values) -> sorted.put(
                            PercentEncoding.encode(name),
                            values.stream()
                                    .map(PercentEncoding::encode)
                                    .sorted()
                                    .toList()));
        } catch (IllegalArgumentException e) {
            throw new SqsFault(SqsError.MALFORMED_REQUEST, "The query string is not properly percent-encoded.");
        }
        StringJoiner query = new StringJoiner("&");
        sorted.forEach((name, values) -> values.forEach(value -> query.add(name + "=" + value)));
        return query.toString();
    }

    private SecretKeySpec derive(User.AccessKey accessKey, String scope) {
        if (lastKey == null
                || !lastKey.accessKey().equals(accessKey)
                || !lastKey.scope().equals(scope)) {
            SecretKeySpec key = new SecretKeySpec(("AWS4" + accessKey.secret()).getBytes(UTF_8), hmac.getAlgorithm());
            for (String part : scope.split("/", -1)) {
                key = new SecretKeySpec(sign(key, part), hmac.getAlgorithm());
            }
            lastKey = new DerivedKey(accessKey, scope, key);
        }
        return lastKey.key();
    }

    private byte[] sign(SecretKeySpec key, String text) {
        try {
            hmac.init(key);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("any bytes are a key for HMAC", e);
        }
        return hmac.doFinal(text.getBytes(UTF_8));
    }

    private String hash(byte[] bytes) {
        return HexFormat.of().formatHex(sha256.digest(bytes));
    }
}
