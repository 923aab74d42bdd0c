package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.Screen.column;

import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "vhosts", description = "List, add and delete vhosts, which are also AWS accounts.")
final class VhostsCommand extends Remote {
    @Override
    @Command(name = "list", description = "List them. This is the default.")
    void run() throws IOException {
        screen().table(
                        api().get("vhosts"),
                        column("NAME", "/name"),
                        column("ACCOUNT", "/aws_account"),
                        column("MESSAGES", "/messages"),
                        column("DESCRIPTION", "/description"));
    }

    @Command(description = "Make a vhost, in which you may do everything.")
    void add(@Parameters(paramLabel = "VHOST") String name) throws IOException {
        api().put(ManagementClient.path("vhosts", name), Map.of());
        screen().done("Made the vhost " + name);
    }

    @Command(description = "Delete a vhost, with all that is in it.")
    void delete(@Parameters(paramLabel = "VHOST") String name) throws IOException {
        api().delete(ManagementClient.path("vhosts", name));
        screen().done("Deleted the vhost " + name);
    }
}
