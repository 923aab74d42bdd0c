package io.quayside.admin.api.clients;

import io.quayside.core.report.ConnectionReport;
import java.util.List;

/** A channel with the connection that it is on. */
public record ClientChannel(ConnectionReport connection, ConnectionReport.Channel report) {
    public static List<ClientChannel> allOf(List<ConnectionReport> connections) {
        return connections.stream()
                .flatMap(connection ->
                        connection.channels().stream().map(channel -> new ClientChannel(connection, channel)))
                .toList();
    }

    static String name(ConnectionReport connection, int number) {
        return connection.info().name() + " (" + number + ")";
    }

    public String name() {
        return name(connection, report.mode().number());
    }
}
