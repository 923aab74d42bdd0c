package io.quayside.admin.definitions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.migration.steps.DefinitionsLoader;
import io.quayside.bridge.spec.BridgeEnd;
import io.quayside.bridge.spec.BridgeJson;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.ShovelJson;
import io.quayside.core.Broker;
import io.quayside.core.Definitions;
import io.quayside.core.Requester;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.Topology;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.mapping.json.JsonFields;
import io.quayside.mapping.json.PolicyJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and loads a definitions file as RabbitMQ 3.8 to 4.x exports it: of a whole server or one vhost, by rabbitmqctl
 * or by the management API.
 */
public final class DefinitionsJson {
    private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");
    private static final String OMITTED_QUEUE =
            "the export has only its bindings, as for an exclusive queue, which its client declares again";
    private static final String OMITTED_EXCHANGE =
            "the export has only its bindings, as for an internal exchange. Messages that it would route are LOST until you"
                    + " add it to the file, with its type and \"internal\": true, and load that again";

    private final ImportProblems problems = new ImportProblems();
    private final AccessJson access = new AccessJson(problems);
    private final Set<String> vhosts = new LinkedHashSet<>();
    private final Map<String, String> accountIds = new LinkedHashMap<>();
    private final Map<String, TopologyJson> topologies = new LinkedHashMap<>();
    private final List<BridgeSpec> bridges = new ArrayList<>();

    /**
     * True for an export that leaves out exclusive queues and internal exchanges, yet lists their bindings. rabbitmqctl
     * does so, and from 4.2.9 the management API too.
     */
    private boolean omitsSomeEnds;

    private final boolean nackCountsAsFailure;
    private final Map<String, JsonNode> globalParameters = new LinkedHashMap<>();

    /** If not null, every item is loaded into this vhost, whatever vhost the file names. */
    private final @Nullable String into;

    /**
     * @param metadataCheck why SQS or SNS could not work with a resource's metadata, if they could not
     * @throws Refusal with every mistake, one to a line
     */
    public DefinitionsJson(
            JsonFields root,
            @Nullable String into,
            BiFunction<Resource, ResourceMetadata, Optional<String>> metadataCheck) {
        this.into = into;

        omitsSomeEnds = isExportOfRabbitMqSince(root, 4, 0);
        nackCountsAsFailure = !isExportOfRabbitMqSince(root, 4, 3);
        root.ignore(
                "rabbit_version",
                "rabbitmq_version",
                "product_name",
                "product_version",
                "rabbitmq_definition_format",
                "original_cluster_name",
                "explanation");
        root.optionalText("original_vhost_name")
                .or(() -> vhostOfOldExport(root))
                .ifPresent(name -> addVhost(requireNonNullElse(into, name), root));
        if (into == null) {
            readServerWide(root);
        } else {
            root.ignore("vhosts");
        }
        problems.readEach(root, "parameters", this::parameter);
        for (String list : List.of("policies", PolicyJson.ONLY_FOR_AWS)) {
            problems.readEach(
                    root,
                    list,
                    policy -> vhostOf(policy).policy(new Policy.Id(Policy.Kind.USER, policy.name("name")), policy));
        }
        problems.readEach(root, "bridges", this::bridge);
        problems.readEach(root, "exchanges", exchange -> vhostOf(exchange).exchange(exchange));
        problems.readEach(root, "queues", queue -> vhostOf(queue).queue(queue));
        problems.readEach(root, "bindings", binding -> vhostOf(binding).binding(binding));
        problems.readEach(
                root, "sns_subscriptions", subscription -> vhostOf(subscription).subscription(subscription));
        topologies.forEach((vhost, topology) ->
                topology.metadataByResource.forEach((resource, metadata) -> metadataCheck
                        .apply(resource, metadata)
                        .ifPresent(why -> problems.mistakes.add(resource.describeIn(vhost) + ": " + why))));
        problems.leaveOutUnread(root);
        if (!problems.mistakes.isEmpty()) {
            throw new Refusal(Refusal.Reason.INVALID, String.join("\n", problems.mistakes));
        }
    }

    /** @throws Refusal if a role trusts an issuer that the server's options do not name */
    public void requireIssuers(WebIdentityTokens issuers) {
        access.roles.stream()
                .flatMap(role -> RoleJson.objection(role, issuers).stream())
                .findFirst()
                .ifPresent(why -> {
                    throw new Refusal(Refusal.Reason.INVALID, why);
                });
    }

    /** The account id that the file states for the vhost. */
    public Optional<String> accountIdOf(String vhost) {
        return Optional.ofNullable(accountIds.get(vhost));
    }

    /** For the rehearsal of a migration's plan. */
    public static DefinitionsLoader loader(BiFunction<Resource, ResourceMetadata, Optional<String>> metadataCheck) {
        return (file, broker, bridges) ->
                new DefinitionsJson(JsonFields.of(file), null, metadataCheck).loadInto(broker, bridges);
    }

    /**
     * Loads the whole file or nothing.
     *
     * @return a line for each item that could not be carried over, with the reason
     * @throws Refusal with every mistake, one to a line
     */
    public List<String> loadInto(Broker broker, Bridges running) throws IOException {
        return loadInto(broker, running, Requester.SERVER);
    }

    /**
     * Refuses if the file would leave no administrator who can log in from where the requester is.
     */
    public List<String> loadInto(Broker broker, Bridges running, Requester requester) throws IOException {
        for (BridgeSpec bridge : bridges) {
            running.objection(bridge).ifPresent(why -> {
                throw new Refusal(Refusal.Reason.INVALID, bridge + ": " + why);
            });
        }
        Map<String, Topology> byVhost = new LinkedHashMap<>();
        topologies.forEach((name, json) -> byVhost.put(name, json.topology(omitsSomeEnds)));
        List<String> leftOut = new ArrayList<>(problems.leftOut);
        leftOut.addAll(broker.importDefinitions(
                new Definitions(
                        List.copyOf(vhosts),
                        accountIds,
                        access.users,
                        access.permissions,
                        access.roles,
                        access.limits,
                        byVhost),
                requester));
        leftOut.addAll(omittedEnds(broker));
        for (Map.Entry<String, JsonNode> parameter : globalParameters.entrySet()) {
            try {
                new GlobalParameters(broker).set(parameter.getKey(), parameter.getValue());
            } catch (Refusal refusal) {
                leftOut.add(GlobalParameters.describe(parameter.getKey()) + ": " + refusal.text());
            }
        }
        for (BridgeSpec bridge : bridges) {
            try {
                requireEndsCarriedOver(bridge);
                running.put(bridge);
            } catch (Refusal refusal) {
                leftOut.add(bridge + ": " + refusal.text());
            }
        }
        return leftOut;
    }

    private List<String> omittedEnds(Broker broker) throws IOException {
        List<String> omitted = new ArrayList<>();
        for (Map.Entry<String, TopologyJson> vhost : topologies.entrySet()) {
            for (Resource end : vhost.getValue().undeclaredEnds()) {
                if (!exists(broker.requireVhost(vhost.getKey()), end)) {
                    omitted.add(
                            end.describeIn(vhost.getKey()) + ": " + (end.isQueue() ? OMITTED_QUEUE : OMITTED_EXCHANGE));
                }
            }
        }
        return omitted;
    }

    private static boolean exists(Vhost vhost, Resource resource) throws IOException {
        if (resource.isQueue()) {
            return !vhost.administer(new Request.ReportQueues(resource.name(), false))
                    .isEmpty();
        }
        try {
            vhost.administer(new Request.InspectExchange(resource.name()));
            return true;
        } catch (Refusal missing) {
            return false;
        }
    }

    /** A shovel from a queue that is left out would otherwise make a plain queue of that name, which nothing feeds. */
    private void requireEndsCarriedOver(BridgeSpec bridge) {
        if (bridge.job() instanceof BridgeSpec.Forward job) {
            for (BridgeEnd end : List.of(job.from(), job.to())) {
                if (end instanceof BridgeEnd.Local local
                        && topologies.containsKey(local.vhost())
                        && topology(local.vhost()).leavesOut(local.node().resource())) {
                    throw new Refusal(Refusal.Reason.INVALID, "its " + local + " is left out");
                }
            }
        }
    }

    private static boolean isExportOfRabbitMqSince(JsonFields root, int major, int minor) {
        Matcher version = VERSION.matcher(root.optionalText("rabbitmq_version")
                .or(() -> root.optionalText("rabbit_version"))
                .orElse(""));
        return !root.optionalText("product_name").equals(Optional.of("Quayside"))
                && version.lookingAt()
                && Arrays.compare(
                                new int[] {Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2))},
                                new int[] {major, minor})
                        >= 0;
    }

    private void bridge(JsonFields json) {
        BridgeSpec.Id id = new BridgeSpec.Id(vhostName(json), json.text("name"));
        problems.requireFirst(json, id.toString());
        bridges.add(BridgeJson.read(id, json));
    }

    private void shovel(BridgeSpec.Id id, JsonFields value) {
        try {
            bridges.add(ShovelJson.read(id, value));
        } catch (Refusal unlikeAnyBridge) {
            problems.leaveOut("the shovel '" + id.name() + "' in vhost '" + id.vhost() + "'", unlikeAnyBridge.text());
        }
    }

    private void readServerWide(JsonFields root) {
        problems.readEach(root, "vhosts", vhost -> {
            omitsSomeEnds |= vhost.has("limits") && !root.has("product_name");
            addVhost(vhost.name("name"), vhost);
        });
        problems.readEach(root, "users", access::user);
        problems.readEach(root, LimitsJson.EXTERNAL_USERS, access::limitsOfUser);
        problems.readEach(root, "permissions", access::permission);
        problems.readEach(root, "topic_permissions", access::topicPermission);
        problems.readEach(root, "roles", access::role);
        problems.readEach(root, "global_parameters", this::globalParameter);
    }

    /** RabbitMQ 3's export of one vhost names it only in its policies and parameters, if it has any. */
    private static Optional<String> vhostOfOldExport(JsonFields root) {
        return root.has("rabbit_version") && !root.has("vhosts")
                ? Stream.of("policies", "parameters")
                        .flatMap(list -> root.objects(list).stream())
                        .flatMap(item -> item.optionalText("vhost").stream())
                        .findFirst()
                : Optional.empty();
    }

    private void addVhost(String name, JsonFields settings) {
        vhosts.add(name);
        Optional<String> accountId = AwsJson.readAccountId(settings);
        // Another vhost's contents may be loaded into a vhost, and its id does not come with them.
        if (into == null) {
            accountId.ifPresent(id -> accountIds.put(name, id));
        }
        topology(name).settings(settings);
        access.limits.addAll(LimitsJson.readAll(TenantLimit.Scope.VHOST, name, settings, LimitsJson.NAME));
    }

    /** RabbitMQ's internal parameters describe the server that made the export. */
    private void globalParameter(JsonFields parameter) {
        String name = parameter.text("name");
        if (parameter.hasContent("value") && !name.startsWith("internal")) {
            JsonNode value = parameter.copy().get("value");
            GlobalParameters.objection(name, value)
                    .ifPresentOrElse(
                            why -> problems.leaveOut(GlobalParameters.describe(name), why),
                            () -> globalParameters.put(name, value));
        }
    }

    private void parameter(JsonFields parameter) {
        String component = parameter.text("component");
        String name = parameter.text("name");
        if (component.equals("operator_policy")) {
            JsonFields policy = parameter.object("value");
            vhostOf(parameter).policy(new Policy.Id(Policy.Kind.OPERATOR, name), policy);
            problems.leaveOutUnread(policy);
        } else if (component.equals(LimitsJson.COMPONENT) && name.equals(LimitsJson.NAME)) {
            access.limits.addAll(LimitsJson.readParameter(vhostName(parameter), parameter));
        } else if (component.equals("shovel")) {
            shovel(new BridgeSpec.Id(vhostName(parameter), name), parameter.object("value"));
        } else {
            parameter.ignore("value");
            problems.leaveOut(
                    "the " + component + " '" + name + "' in vhost '" + vhostName(parameter) + "'",
                    "it is not supported");
        }
    }

    private TopologyJson vhostOf(JsonFields item) {
        return topology(vhostName(item));
    }

    /** The export of one vhost does not name the vhost in each item. */
    private String vhostName(JsonFields item) {
        if (into != null) {
            item.ignore("vhost");
            return into;
        }
        return vhosts.size() > 1
                ? item.text("vhost")
                : item.optionalText("vhost")
                        .or(() -> vhosts.stream().findFirst())
                        .orElse(Catalog.DEFAULT_VHOST);
    }

    private TopologyJson topology(String vhost) {
        return topologies.computeIfAbsent(vhost, first -> new TopologyJson(vhost, problems, nackCountsAsFailure));
    }
}
