package io.quayside.gateway.commands;

import io.quayside.core.access.Catalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command is told: which server, as whom, and how to answer. */
abstract class Remote implements Callable<Integer> {
    static final String DEFAULT_URL = "http://127.0.0.1:15672";

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            order = 90,
            description = "The management port. Default: QUAYSIDE_URL, or " + DEFAULT_URL)
    private @Nullable String url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 91,
            description = "Default: QUAYSIDE_USER, or guest, or else on this machine QUAYSIDE_ADMIN_USER")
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

            api = new ManagementClient(
                    Login.of(given(url, "URL").orElse(DEFAULT_URL), user, password, "QUAYSIDE_"),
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
        return Optional.ofNullable(typed).or(() -> Login.variable("QUAYSIDE_" + variable));
    }
}
