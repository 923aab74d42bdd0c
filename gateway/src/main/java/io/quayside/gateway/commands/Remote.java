package io.quayside.gateway.commands;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.User;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command is told: which server, as whom, and how to answer. */
abstract class Remote implements Callable<Integer> {
    private static final Pattern URL =
            Pattern.compile("(https?://)(?:([^:/@]+):(.*)@)?([\\w.:\\[\\]-]+(?:/[\\w.~-]+)*?)(?:/api)?/?");

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            order = 90,
            description = "The management port. Default: QUAYSIDE_URL, or http://127.0.0.1:15672")
    private @Nullable String url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 91,
            description = "Default: QUAYSIDE_USER, or guest")
    private @Nullable String user;

    @Option(
            names = "--password",
            paramLabel = "TEXT",
            scope = ScopeType.INHERIT,
            order = 92,
            description = "Default: QUAYSIDE_PASSWORD, or else it is asked for")
    private @Nullable String password;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            order = 93,
            description = "Whom to trust for https, as PEM. Default: QUAYSIDE_CA_FILE")
    private @Nullable String authorities;

    @Option(
            names = "--vhost",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 94,
            description = "Default: QUAYSIDE_VHOST, or /")
    private @Nullable String vhost;

    @Option(names = "--json", scope = ScopeType.INHERIT, order = 95, description = "Answer in JSON, for scripts.")
    private boolean json;

    private @Nullable ManagementClient api;

    abstract void run() throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        run();
        return 0;
    }

    final ManagementClient api() throws IOException {
        if (api == null) {
            Matcher parts = URL.matcher(given(url, "URL").orElse("http://127.0.0.1:15672"));
            if (!parts.matches()) {
                throw new Failure(Failure.Kind.USAGE, "the server's URL must be like http://host:15672");
            }
            String name = Optional.ofNullable(user)
                    .or(() -> decoded(parts.group(2)))
                    .or(() -> given(null, "USER"))
                    .orElse(User.GUEST);
            String secret = Optional.ofNullable(password)
                    .or(() -> decoded(parts.group(3)))
                    .or(() -> given(null, "PASSWORD"))
                    .orElseGet(() -> name.equals(User.GUEST) ? User.GUEST : ask(name));
            api = new ManagementClient(
                    parts.group(1) + parts.group(4),
                    name,
                    secret,
                    given(authorities, "CA_FILE").map(Path::of).orElse(null));
        }
        return api;
    }

    final Optional<String> chosenVhost() {
        return given(vhost, "VHOST");
    }

    final String vhost() {
        return chosenVhost().orElse(Catalog.DEFAULT_VHOST);
    }

    /** The path of something in the vhost. */
    final String in(String collection, String... rest) {
        return ManagementClient.path(collection, vhost()) + "/" + ManagementClient.path(rest);
    }

    final Screen screen() {
        return new Screen(json);
    }

    private static Optional<String> given(@Nullable String typed, String variable) {
        return Optional.ofNullable(typed)
                .or(() -> Optional.ofNullable(System.getenv("QUAYSIDE_" + variable))
                        .map(String::strip)
                        .filter(text -> !text.isEmpty()));
    }

    private static Optional<String> decoded(@Nullable String inUrl) {
        return Optional.ofNullable(inUrl)
                .map(text -> QueryStringDecoder.decodeComponent(
                        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B")));
    }

    private static String ask(String user) {
        return Terminal.askForPassword("Password of " + user)
                .orElseThrow(() ->
                        new Failure(Failure.Kind.USAGE, "give the password of '" + user + "' in QUAYSIDE_PASSWORD"));
    }
}
