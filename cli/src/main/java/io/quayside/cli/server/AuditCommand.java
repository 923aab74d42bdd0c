package io.quayside.cli.server;

import static io.quayside.cli.CommandOutput.column;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.net.URLEncoder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "audit", description = "Show who changed what, and which logins were refused, newest first.")
public final class AuditCommand extends ServerCommand {
    @Parameters(
            paramLabel = "TEXT",
            arity = "0..1",
            description = "Only the events that contain it, such as a user or a queue.")
    private String text = "";

    @Override
    protected void run() throws IOException {
        output().printTable(
                        api().get("audit?name=" + URLEncoder.encode(text, UTF_8)),
                        column("TIME", "/time"),
                        column("EVENT", "/event"),
                        column("USER", "/user"),
                        column("HOST", "/host"),
                        column("PROTOCOL", "/protocol"),
                        column("RESULT", "/result"),
                        column("DETAILS", "/details"),
                        column("ERROR", "/error"));
    }
}
