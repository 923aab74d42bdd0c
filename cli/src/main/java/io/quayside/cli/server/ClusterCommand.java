package io.quayside.cli.server;

import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "cluster", description = "Show and change the nodes of a cluster, or try one out.")
public final class ClusterCommand extends ServerCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    @Override
    @Command(
            name = "status",
            description =
                    "Show the nodes and the vhosts. Exits with 1 while any is not served, or a copy is damaged. This is the default.")
    protected void run() throws IOException {
        JsonNode cluster = api().get("cluster");
        if (output().asJson()) {
            output().printResult(cluster, "");
        } else {
            output().printTable(
                            cluster.path("nodes"),
                            column("NODE", "/name"),
                            column("ADDRESS", "/address"),
                            column("STATE", "/state"),
                            column("LEADS", "/leads"),
                            column("HOLDS", "/holds"));
            output().printMessage("");
            ArrayNode rows = JsonNodeFactory.instance.arrayNode().addAll((ArrayNode) cluster.path("vhosts"));
            rows.add(((ObjectNode) cluster.path("register")).put("name", "(the register)"));
            output().printTable(
                            rows,
                            column("VHOST", "/name"),
                            column("STATE", "/state"),
                            column("LEADER", "/leader"),
                            column("ON", "/voters"),
                            column("UP TO DATE", "/current"),
                            column("PINNED", "/pinned"));
            cluster.path("damage").forEach(damage -> output().printMessage("\nThe " + damage.asText() + "."));
        }
        if (groups(cluster).anyMatch(group -> group.path("leader").asText().isEmpty())) {
            throw new CommandFailure(
                    CommandFailure.Kind.REFUSED,
                    "not all is served, as far as node " + cluster.path("node").asText() + " can see");
        } else if (!cluster.path("damage").isEmpty()) {
            throw new CommandFailure(CommandFailure.Kind.REFUSED, "a copy of a vhost is damaged");
        }
    }

    @Command(description = "Make a running node a member, and wait until it holds its share.")
    void add(@Parameters(paramLabel = "NODE") String node, @Parameters(paramLabel = "HOST:PORT") String address)
            throws IOException, InterruptedException {
        api().put(ManagementClient.path("cluster", "nodes", node), Map.of("address", address));
        awaitAll(group -> !names(group, "planned").contains(node)
                || names(group, "current").contains(node));
        output().printMessage("Added the node " + node);
    }

    @Command(description = "Move all off a node, which may be dead, and wait until it can be stopped.")
    void remove(@Parameters(paramLabel = "NODE") String node) throws IOException, InterruptedException {
        api().delete(ManagementClient.path("cluster", "nodes", node));
        awaitAll(group -> !names(group, "voters").isEmpty()
                && !names(group, "voters").contains(node)
                && !group.path("leader").asText().isEmpty());
        output().printMessage("Removed the node " + node);
    }

    @Command(
            description =
                    "Have a node lead the vhost that --vhost names, and pin the lead there. Its clients reconnect.")
    void transfer(@Parameters(paramLabel = "NODE") String node) throws IOException, InterruptedException {
        api().put(ManagementClient.path("cluster", "leaders", vhost()), Map.of("node", node));
        awaitAll(group -> !group.path("name").asText().equals(vhost())
                || group.path("leader").asText().equals(node));
        output().printMessage("Node " + node + " leads the vhost " + vhost());
    }

    @Command(description = "Let load move the lead of the vhost that --vhost names again.")
    void unpin() throws IOException {
        api().delete(ManagementClient.path("cluster", "leaders", vhost()));
        output().printMessage("Unpinned the lead of the vhost " + vhost());
    }

    @Command(
            description =
                    "Set a node's damaged copy of the vhost that --vhost names aside, and wait until it has a fresh copy.")
    void repair(@Parameters(paramLabel = "NODE") String node) throws IOException, InterruptedException {
        String place = api().post(ManagementClient.path("cluster", "repairs", vhost()), Map.of("node", node))
                .path("set_aside")
                .asText();
        awaitAll(group -> !group.path("name").asText().equals(vhost())
                || (!names(group, "damaged").contains(node)
                        && (!names(group, "planned").contains(node)
                                || names(group, "current").contains(node))));
        output().printMessage("Repaired the vhost " + vhost() + " on node " + node + ". The damaged files are there in "
                + place);
    }

    /** Has no time limit, since copying a vhost can take long. The cluster goes on if the command is interrupted. */
    private void awaitAll(Predicate<JsonNode> isDone) throws IOException, InterruptedException {
        long began = System.nanoTime();
        for (boolean hasSaid = false; !groups(api().get("cluster")).allMatch(isDone); ) {
            Thread.sleep(POLL_INTERVAL.toMillis());
            if (!hasSaid && System.nanoTime() - began > Duration.ofSeconds(10).toNanos()) {
                System.err.println(
                        "The change is stored, and goes on without this command. 'quayside cluster status' shows how far it is.");
                hasSaid = true;
            }
        }
    }

    private static Stream<JsonNode> groups(JsonNode cluster) {
        return Stream.concat(
                Stream.of(cluster.path("register")), cluster.path("vhosts").valueStream());
    }

    private static List<String> names(JsonNode group, String list) {
        return group.path(list).valueStream().map(JsonNode::asText).toList();
    }
}
