package io.quayside.gateway.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.User;
import io.quayside.core.binary.PercentEncoding;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A management port, and who to be there.
 *
 * @param fallback who to be if the server refuses this login
 */
record Login(String url, String user, String password, Optional<Login> fallback) {
    private static final Pattern LOOPBACK = Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

    private static final Pattern URL =
            Pattern.compile("(https?://)(?:([^:/@]+):(.*)@)?([\\w.:\\[\\]-]+(?:/[\\w.~-]+)*?)(?:/api)?/?");

    /**
     * What was typed wins over the URL's own login, and that over the environment.
     *
     * @param prefix that of the environment's variables
     */
    static Login of(String url, @Nullable String user, @Nullable String password, String prefix) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new Failure(Failure.Kind.USAGE, "a server's URL must be like http://host:15672");
        }
        String server = parts.group(1) + parts.group(4);
        Optional<String> givenName =
                Optional.ofNullable(user).or(() -> decoded(parts.group(2))).or(() -> variable(prefix + "USER"));
        Optional<String> givenSecret =
                Optional.ofNullable(password).or(() -> decoded(parts.group(3))).or(() -> variable(prefix + "PASSWORD"));
        String name = givenName.orElse(User.GUEST);
        return new Login(
                server,
                name,
                givenSecret.orElseGet(() -> name.equals(User.GUEST) ? User.GUEST : ask(name, prefix)),
                givenName.isEmpty() && givenSecret.isEmpty() ? firstAdministrator(server, prefix) : Optional.empty());
    }

    /**
     * A server that began with a first administrator has no guest, but a command run in its container has the server's
     * variables. They describe the server on this machine, so the password goes to no other.
     */
    private static Optional<Login> firstAdministrator(String server, String prefix) {
        return variable(prefix + "ADMIN_USER")
                .filter(name -> LOOPBACK.matcher(server).matches())
                .flatMap(name -> variable(prefix + "ADMIN_PASSWORD")
                        .map(secret -> new Login(server, name, secret, Optional.empty())));
    }

    /** The value of the Authorization header. */
    String basicAuthorization() {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** That URL, with this login in it. */
    String into(String other) {
        return other.replaceFirst(
                "://",
                Matcher.quoteReplacement(
                        "://" + PercentEncoding.encode(user) + ":" + PercentEncoding.encode(password) + "@"));
    }

    private static Optional<String> decoded(@Nullable String inUrl) {
        return Optional.ofNullable(inUrl).map(PercentEncoding::decodeTyped);
    }

    private static String ask(String user, String prefix) {
        return Terminal.askForPassword("Password of " + user)
                .orElseThrow(() -> new Failure(
                        Failure.Kind.USAGE, "give the password of '" + user + "' in " + prefix + "PASSWORD"));
    }

    @Override
    public String toString() {
        return url;
    }
}
