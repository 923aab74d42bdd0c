package io.quayside.gateway.launcher;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;

/** Loads the classes that belong in a {@link ClassArchive}, by running a server and the commonest commands against it. */
public final class ClassArchiveTraining {
    private static final List<String> COMMANDS =
            List.of("status", "queues declare q", "send q text", "queues", "peek q", "receive q");

    private ClassArchiveTraining() {}

    /** The arguments are a new data directory, and whether to train for the server alone. */
    public static void main(String[] arguments) {
        int exitCode = CommandLine.ExitCode.SOFTWARE;
        try {
            String adminUrl = serve(arguments[0]);
            if (!Boolean.parseBoolean(arguments[1])) {
                runCommands(adminUrl);
            }
            exitCode = CommandLine.ExitCode.OK;
        } catch (IOException e) {
            System.err.println("quayside: " + e.getMessage());
        } finally {
            // The server's shutdown hook would replace the exit code.
            Runtime.getRuntime().halt(exitCode);
        }
    }

    /** Returns the URL of the management port. */
    private static String serve(String dataDirectory) throws IOException {
        String[] serve = {"serve", "--data-dir=" + dataDirectory, "--amqp-port=0", "--http-port=0", "--admin-port=0"};
        Main.configureJvm(serve).join();
        PipedWriter output = new PipedWriter();
        BufferedReader lines = new BufferedReader(new PipedReader(output));
        new Thread(() -> {
                    try (PrintWriter out = new PrintWriter(output)) {
                        Main.commandLineFor(serve).setOut(out).execute(serve);
                    }
                })
                .start();
        String ready = lines.readLine();
        if (ready == null) {
            throw new IOException("the server did not start");
        }
        return "http://" + ready.substring(ready.lastIndexOf('=') + 1);
    }

    private static void runCommands(String adminUrl) {
        for (String command : COMMANDS) {
            String[] words = (command + " --url=" + adminUrl).split(" ", -1);
            if (Main.commandLineFor(words).execute(words) != CommandLine.ExitCode.OK) {
                System.err.println("quayside: '" + command + "' failed, so the archive may lack its classes");
            }
        }
        Main.commandLineFor(new String[0]).execute("--help");
    }
}
