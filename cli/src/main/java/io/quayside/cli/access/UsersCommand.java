package io.quayside.cli.access;

import static io.quayside.bridge.management.ManagementClient.path;
import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.ServerCommand;
import io.quayside.cli.Terminal;
import io.quayside.core.access.User;
import io.quayside.mapping.json.SpellingSuggestions;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "users", description = "List and change users and their permissions.")
public final class UsersCommand extends ServerCommand {
    private static final String EVERYTHING = ".*";

    @Override
    @Command(name = "list", description = "List them. This is the default.")
    protected void run() throws IOException {
        JsonNode users = api().get("users");
        Map<JsonNode, List<JsonNode>> permissions =
                api().get("permissions").valueStream().collect(Collectors.groupingBy(each -> each.path("user")));
        for (JsonNode user : users) {
            ((ObjectNode) user).putArray("permissions").addAll(permissions.getOrDefault(user.path("name"), List.of()));
        }
        output().printTable(
                        users,
                        column("NAME", "/name"),
                        column("TAGS", "/tags"),
                        new CommandOutput.Column(
                                "VHOSTS",
                                user -> JsonNodeFactory.instance
                                        .arrayNode()
                                        .addAll(user.path("permissions").findValues("vhost"))));
    }

    @Command(
            aliases = "set",
            description = "Add a user, or change one. The password is asked for, or is the first line of the input.")
    void add(
            @Parameters(paramLabel = "USER") String name,
            @Option(
                            names = "--tags",
                            split = ",",
                            paramLabel = "TAG",
                            description = "management, policymaker, monitoring or administrator")
                    @Nullable
                    List<String> tags,
            @Option(
                            names = "--no-password",
                            description = "Ask for none: the user keeps theirs, or logs in by key or certificate.")
                    boolean withoutPassword)
            throws IOException {
        Map<String, Object> user = new HashMap<>();
        if (tags != null) {
            for (String tag : tags) {
                if (!tag.isEmpty() && !User.TAGS.contains(tag)) {
                    throw new CommandFailure(
                            CommandFailure.Kind.USAGE,
                            "the tag '" + tag + "' grants nothing; the nearest is '"
                                    + SpellingSuggestions.nearest(tag, User.TAGS) + "'");
                }
            }
            user.put("tags", tags);
        }
        if (!withoutPassword) {
            user.put("password", newPassword(name));
        }
        output().printMessage((api().put(path("users", name), user) ? "Added" : "Changed") + " the user " + name);
    }

    @Command(description = "Delete a user, and close their connections.")
    void delete(@Parameters(paramLabel = "USER") String name) throws IOException {
        api().delete(path("users", name));
        output().printMessage("Deleted the user " + name);
    }

    @Command(description = "Let a user into the vhost. Each pattern is for names, and allows all by default.")
    void permit(
            @Parameters(paramLabel = "USER") String name,
            @Option(names = "--configure", paramLabel = "REGEX", defaultValue = EVERYTHING) String configure,
            @Option(names = "--write", paramLabel = "REGEX", defaultValue = EVERYTHING) String write,
            @Option(names = "--read", paramLabel = "REGEX", defaultValue = EVERYTHING) String read)
            throws IOException {
        api().put(pathInVhost("permissions", name), Map.of("configure", configure, "write", write, "read", read));
        output().printMessage("Let " + name + " into the vhost " + vhost());
    }

    @Command(description = "Take away a user's permissions in the vhost.")
    void revoke(@Parameters(paramLabel = "USER") String name) throws IOException {
        api().delete(pathInVhost("permissions", name));
        output().printMessage("Shut " + name + " out of the vhost " + vhost());
    }

    @Command(description = "Show how the node's last call to each issuer and directory went.")
    void providers() throws IOException {
        output().printTable(
                        api().get("identity-providers"),
                        column("KIND", "/kind"),
                        column("URL", "/url"),
                        column("STATE", "/state"),
                        column("PROBLEM", "/problem"));
    }

    private static String newPassword(String user) throws IOException {
        Optional<String> typed = Terminal.askForPassword("New password of " + user);
        String password = typed.isPresent() ? typed.get() : new BufferedReader(new UnicodeReader(System.in)).readLine();
        if (password == null || password.isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.Kind.USAGE, "no password was given; use --no-password if that is meant");
        }
        return password;
    }
}
