package io.quayside.gateway.launcher;

import static java.util.Objects.requireNonNull;

import io.netty.util.NetUtil;
import io.quayside.gateway.Quayside;
import io.quayside.gateway.ServerSettings;
import io.quayside.gateway.config.EnvironmentAndFileDefaults;
import io.quayside.gateway.config.ServeOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = "Run the server until it is sent SIGTERM or interrupted.",
        sortOptions = false,
        footer =
                "%nPort 0 picks a free port. Each option is also an environment variable, such as QUAYSIDE_AMQP_PORT. The command line wins over the environment, and that over the file.")
final class ServeCommand implements Callable<Integer> {
    @Mixin
    private final ServeOptions options = new ServeOptions();

    @Spec
    private @Nullable CommandSpec spec;

    private final EnvironmentAndFileDefaults defaults;

    ServeCommand(EnvironmentAndFileDefaults defaults) {
        this.defaults = defaults;
    }

    @Override
    public Integer call() throws IOException {
        CommandSpec command = requireNonNull(spec);
        ServerSettings settings;
        try {
            settings = settings();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), e.getMessage(), e);
        }
        Quayside server = Quayside.start(settings);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(stop(server)), "shutdown"));

        command.commandLine()
                .getOut()
                .printf(
                        "Quayside ready%s%s%n",
                        format(server.addresses(), ""),
                        server.tlsAddresses().map(at -> format(at, "-tls")).orElse(""))
                .flush();
        ClassArchive.refreshInBackground();
        MemoryTrimmer.start();
        server.failure().join();
        return ExitCode.SOFTWARE;
    }

    ServerSettings settings() {
        CommandSpec command = requireNonNull(spec);
        return options.settings(command.commandLine().getParseResult(), defaults.bridges(command));
    }

    /** Returns the exit code. Left to itself, the JVM would report even a clean stop by SIGTERM as a failure. */
    private static int stop(Quayside server) {
        Throwable failure;
        try {
            server.close();
            failure = server.failure().getNow(null);
        } catch (IOException e) {
            failure = e;
        }
        if (failure == null) {
            return ExitCode.OK;
        }
        LoggerFactory.getLogger(ServeCommand.class)
                .error("Stopped by a failure. What was confirmed is on disk.", failure);
        return ExitCode.SOFTWARE;
    }

    private static String format(Quayside.Addresses at, String suffix) {
        return " amqp" + suffix + "=" + format(at.amqp()) + " http" + suffix + "=" + format(at.http()) + " admin"
                + suffix + "=" + format(at.admin());
    }

    private static String format(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort());
    }
}
