package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.Broker;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import io.quayside.core.binary.Hmac;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds who a request is from: by a password, or by the token that the console keeps in place of one. */
public final class Logins {
    private static final Pattern AUTHORIZATION = Pattern.compile("(?i:(Basic)|Bearer) +([A-Za-z0-9+/]+={0,2})");
    private static final Duration TOKEN_LIFE = Duration.ofHours(12);

    private final Broker broker;

    public Logins(Broker broker) {
        this.broker = broker;
    }

    /** It ends with a change of the user's password, too. */
    public String tokenFor(User user) {
        long until = broker.clock().instant().plus(TOKEN_LIFE).getEpochSecond();
        return base64((until + ":" + signature(user, Long.toString(until)) + ":" + user.name()).getBytes(UTF_8));
    }

    CompletableFuture<Optional<User>> identify(String authorization, InetAddress from) {
        Matcher header = AUTHORIZATION.matcher(authorization);
        Gatekeeper gatekeeper = broker.gatekeeper();
        if (gatekeeper.unchecked().isPresent() || !header.matches()) {
            return CompletableFuture.completedFuture(gatekeeper.unchecked());
        }
        boolean isBasic = header.group(1) != null;
        String[] parts = decoded(header.group(2)).split(":", isBasic ? 2 : 3);
        if (isBasic && parts.length == 2) {
            return gatekeeper.logIn(parts[0], parts[1], from);
        }
        return CompletableFuture.completedFuture(
                parts.length == 3
                        ? gatekeeper.vouchedFor(parts[2], from).filter(user -> isValid(user, parts[0], parts[1]))
                        : Optional.empty());
    }

    /** Nothing if the user has gone, or has another password. */
    Optional<User> asOfNow(User user) {
        return broker.gatekeeper()
                .unchecked()
                .or(() -> Optional.ofNullable(broker.catalog().users().get(user.name()))
                        .filter(now ->
                                now.password().encoded().equals(user.password().encoded())));
    }

    private boolean isValid(User user, String until, String signature) {
        return MessageDigest.isEqual(
                        signature.getBytes(UTF_8), signature(user, until).getBytes(UTF_8))
                && Long.parseLong(until) > broker.clock().instant().getEpochSecond();
    }

    private String signature(User user, String until) {
        return base64(new Hmac(broker.secret())
                .of(String.join("\n", "console", until, user.password().encoded(), user.name())
                        .getBytes(UTF_8)));
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String decoded(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }
}
