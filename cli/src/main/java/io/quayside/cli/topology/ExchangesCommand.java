package io.quayside.cli.topology;

import static io.quayside.cli.CommandOutput.column;
import static io.quayside.cli.CommandOutput.timeColumn;

import io.quayside.cli.NameValuePairs;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "exchanges", description = "List, declare and delete exchanges, which are also topics.")
public final class ExchangesCommand extends ServerCommand {
    @Override
    @Command(name = "list", description = "List them. This is the default.")
    protected void run() throws IOException {
        output().printTable(
                        api().get(pathInVhost("exchanges")),
                        column("NAME", "/name"),
                        column("TYPE", "/type"),
                        column("DURABLE", "/durable"),
                        column("IN/S", "/message_stats/publish_in_details/rate"),
                        column("OUT/S", "/message_stats/publish_out_details/rate"),
                        column("ARCHIVED", "/archive/messages"),
                        timeColumn("SINCE", "/archive/first_at"),
                        column("ARGUMENTS", "/arguments"));
    }

    @Command(description = "Make a durable exchange.")
    void declare(
            @Parameters(paramLabel = "EXCHANGE") String name,
            @Option(
                            names = "--type",
                            paramLabel = "TYPE",
                            defaultValue = "topic",
                            description = "direct, fanout, topic, headers and so on. Default: topic")
                    String type,
            @Option(
                            names = "--arg",
                            paramLabel = "NAME=VALUE",
                            description = "Such as alternate-exchange=rest." + NameValuePairs.TYPING_HELP)
                    @Nullable
                    Map<String, String> arguments)
            throws IOException {
        api().put(
                        pathInVhost("exchanges", name),
                        Map.of("type", type, "durable", true, "arguments", NameValuePairs.toJson(arguments)));
        output().printMessage("Declared the exchange " + name);
    }

    @Command(description = "Delete an exchange, with its bindings.")
    void delete(@Parameters(paramLabel = "EXCHANGE") String name) throws IOException {
        api().delete(pathInVhost("exchanges", name));
        output().printMessage("Deleted the exchange " + name);
    }
}
