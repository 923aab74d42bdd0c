package io.quayside.identity.role;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.quayside.core.access.Role;
import io.quayside.core.binary.Hmac;
import java.security.SecureRandom;
import java.text.ParseException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.HexFormat;
import java.util.Optional;

/** Makes and reads session tokens, and derives their secret keys, alike on every node of a cluster. Thread-safe. */
@SuppressWarnings("JavaUtilDate") // Nimbus gives times as dates.
public final class RoleSessionTokens {
    private static final int SECRET_BYTES = 30;

    private final SecureRandom random = new SecureRandom();
    private final byte[] tokenKey;
    private final byte[] secretKey;

    /** The keys depend on the server's id, so that a backup that is restored elsewhere honours none of its sessions. */
    public RoleSessionTokens(byte[] serverSecret, String serverId) {
        Hmac root = new Hmac(serverSecret);
        tokenKey = root.of(("role session token\n" + serverId).getBytes(UTF_8));
        secretKey = root.of(("role session secret\n" + serverId).getBytes(UTF_8));
    }

    /** Starts as the ids of AWS's temporary keys do. */
    public String newKeyId() {
        return "ASIA" + HexFormat.of().withUpperCase().toHexDigits(random.nextLong());
    }

    /** A session token travels with every request, but the secret cannot be derived from it without the server's key. */
    public String secretOf(RoleSession session) {
        return Base64.getEncoder()
                .encodeToString(
                        Arrays.copyOf(new Hmac(secretKey).of(session.keyId().getBytes(UTF_8)), SECRET_BYTES));
    }

    public String write(RoleSession session) {
        JWTClaimsSet.Builder claims = new JWTClaimsSet.Builder()
                .jwtID(session.keyId())
                .expirationTime(Date.from(session.expiry()))
                .claim("role", session.role())
                .claim("session", session.name());
        if (session.caller() instanceof RoleSession.Workload workload) {
            Role.WebIdentity identity = workload.identity();
            claims.subject(identity.subject())
                    .claim("provider", identity.issuer())
                    .claim("audience", identity.audience());
        } else if (session.caller() instanceof RoleSession.LocalUser user) {
            claims.subject(user.name());
        }
        SignedJWT jwt = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims.build());
        try {
            jwt.sign(new MACSigner(tokenKey));
        } catch (JOSEException e) {
            throw new IllegalStateException("every JDK has HmacSHA256, and the key has its size", e);
        }
        return jwt.serialize();
    }

    /** Empty unless this server has made the token. The caller must check its expiry, and that its role still trusts. */
    public Optional<RoleSession> read(String token) {
        try {
            SignedJWT jwt = SignedJWT.parse(token);
            return jwt.verify(new MACVerifier(tokenKey))
                    ? Optional.of(session(jwt.getJWTClaimsSet()))
                    : Optional.empty();
        } catch (ParseException | JOSEException | RuntimeException e) {
            // Nimbus throws unchecked exceptions too for some malformed headers.
            return Optional.empty();
        }
    }

    private static RoleSession session(JWTClaimsSet claims) throws ParseException {
        String provider = claims.getStringClaim("provider");
        return new RoleSession(
                claims.getStringClaim("role"),
                claims.getStringClaim("session"),
                provider == null
                        ? new RoleSession.LocalUser(claims.getSubject())
                        : new RoleSession.Workload(
                                new Role.WebIdentity(provider, claims.getStringClaim("audience"), claims.getSubject())),
                claims.getJWTID(),
                claims.getExpirationTime().toInstant());
    }
}
