package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.Screen.column;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "exchanges", description = "List, declare and delete exchanges, which are also topics.")
final class ExchangesCommand extends Remote {
    @Override
    @Command(name = "list", description = "List them. This is the default.")
    void run() throws IOException {
        screen().table(
                        api().get(in("exchanges")),
                        column("NAME", "/name"),
                        column("TYPE", "/type"),
                        column("DURABLE", "/durable"),
                        column("IN/S", "/message_stats/publish_in_details/rate"),
                        column("OUT/S", "/message_stats/publish_out_details/rate"),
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
                            description = "Such as alternate-exchange=rest." + Typed.RULE)
                    @Nullable
                    Map<String, String> arguments)
            throws IOException {
        api().put(in("exchanges", name), Map.of("type", type, "durable", true, "arguments", Typed.table(arguments)));
        screen().done("Declared the exchange " + name);
    }

    @Command(description = "Delete an exchange, with its bindings.")
    void delete(@Parameters(paramLabel = "EXCHANGE") String name) throws IOException {
        api().delete(in("exchanges", name));
        screen().done("Deleted the exchange " + name);
    }
}
