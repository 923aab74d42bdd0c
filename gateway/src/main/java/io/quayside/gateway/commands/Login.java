package io.quayside.gateway.commands;

import io.quayside.core.access.User;
import io.quayside.core.binary.PercentEncoding;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A management port, and who to be there. */
record Login(String url, String user, String password) {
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
        String name = Optional.ofNullable(user)
                .or(() -> decoded(parts.group(2)))
                .or(() -> variable(prefix + "USER"))
                .orElse(User.GUEST);
        String secret = Optional.ofNullable(password)
                .or(() -> decoded(parts.group(3)))
                .or(() -> variable(prefix + "PASSWORD"))
                .orElseGet(() -> name.equals(User.GUEST) ? User.GUEST : ask(name, prefix));
        return new Login(parts.group(1) + parts.group(4), name, secret);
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
