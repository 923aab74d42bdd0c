package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.Screen.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "memory", description = "Show what the server's memory is used for, and by which vhosts.")
final class MemoryCommand extends Remote {
    private static final double BYTES_IN_MIB = 1 << 20;

    @Override
    void run() throws IOException {
        JsonNode memory = api().get("memory");
        screen().sheet(
                        memory,
                        mebibytes("Heap", "/heap_bytes"),
                        mebibytes("Common pool", "/common_bytes"),
                        mebibytes("Free in it", "/common_free_bytes"));
        if (!screen().asJson()) {
            screen().done("");
            screen().table(
                            memory.path("budgets"),
                            column("BUDGET", "/name"),
                            mebibytes("USED", "/used_bytes"),
                            mebibytes("RESERVED", "/reserved_bytes"),
                            mebibytes("LIMIT", "/limit_bytes"));
            screen().done("");
            screen().table(memory.path("vhosts"), column("VHOST", "/name"), mebibytes("USED", "/used_bytes"));
        }
    }

    private static Screen.Column mebibytes(String title, String pointer) {
        return new Screen.Column(
                title + " (MiB)", row -> DoubleNode.valueOf(row.at(pointer).asLong() / BYTES_IN_MIB));
    }
}
