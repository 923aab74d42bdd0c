package io.quayside.admin.api.topology;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.definitions.AwsJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.access.Access;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Principal;
import io.quayside.core.api.Request;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.Topology;
import io.quayside.mapping.json.PolicyJson;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows what a pattern or a policy would apply to, and what the caller may do. Nothing is changed. */
public record PreviewApi(VhostAccess access) {
    private static final int MAX_NAMES = 20;

    /** @param objection why a policy would not apply although its pattern matches, or empty */
    private record Match(Resource resource, String objection) {}

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/matches/:vhost", ApiRole.MANAGEMENT, this::previewPattern);
        routes.add("GET /api/rights", ApiRole.MANAGEMENT, this::rightsByVhost);
        routes.add("GET /api/rights/:vhost/:name", ApiRole.MANAGEMENT, this::rights);
        for (Policy.Kind kind : Policy.Kind.values()) {
            String policies = kind == Policy.Kind.USER ? "policies" : "operator-policies";
            routes.add(
                    "POST /api/" + policies + "/:vhost/:name/preview",
                    ApiRole.MANAGEMENT,
                    call -> previewPolicy(call, kind),
                    ApiRoutes.Flag.UNAUDITED);
        }
    }

    /** It waits for no vhost, because the console starts with it, and is needed most when a cluster is in trouble. */
    private ApiResponse rightsByVhost(ApiRequest call) {
        Catalog catalog = access.broker().catalog();
        return ListResponses.of(
                call, catalog.accounts().keySet().stream().sorted().flatMap(vhost -> {
                    Principal user = call.login().principal(vhost);
                    ObjectNode json = ApiResponse.object()
                            .put("name", vhost)
                            .put(AwsJson.ACCOUNT_ID, DefinitionsExport.accountId(catalog, vhost));
                    Stream.of(Access.values()).forEach(kind -> json.put(kind.label(), user.hasAny(kind)));
                    return call.user().isAdministrator() || user.refusalReason().isEmpty()
                            ? Stream.of(json)
                            : Stream.empty();
                }));
    }

    private ApiResponse rights(ApiRequest call) {
        Principal user = call.login().principal(access.vhost(call).name());
        ObjectNode json = ApiResponse.object();
        Stream.of(Access.values()).forEach(kind -> json.put(kind.label(), user.may(kind, call.path("name"))));
        return ApiResponse.json(json);
    }

    private ApiResponse previewPattern(ApiRequest call) throws IOException {
        Topology topology = access.vhost(call).administer(new Request.ExportTopology(true));
        NamePattern pattern;
        try {
            pattern = new NamePattern(call.query("pattern").orElse("^$"));
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest(String.valueOf(e.getMessage()));
        }
        return answer(Stream.concat(
                        topology.queues().stream().map(QueueDefinition::resource),
                        exchangesOf(topology).map(ExchangeDefinition::resource))
                .filter(resource -> pattern.isFoundIn(resource.name()))
                .map(resource -> new Match(resource, "")));
    }

    private ApiResponse previewPolicy(ApiRequest call, Policy.Kind kind) throws IOException {
        Topology topology = access.vhost(call).administer(new Request.ExportTopology(true));
        Policy policy = PolicyJson.read(new Policy.Id(kind, call.path("name")), call.body());
        Policies all = new Policies(AliasRules.NONE);
        topology.policies().stream().filter(other -> other.id().kind() == kind).forEach(all::set);
        all.set(policy);
        Stream<Match> queues = topology.queues().stream()
                .filter(queue -> !queue.isInternal() && policy.names(queue))
                .map(queue -> new Match(
                        queue.resource(),
                        policy.keyThatExcludes(queue)
                                .map(key -> "a " + queue.type() + " queue ignores a whole policy that has " + key)
                                .orElseGet(() -> outranking(policy, all.applyingTo(queue)))));
        Stream<Match> exchanges = exchangesOf(topology)
                .filter(policy::covers)
                .map(exchange -> new Match(
                        exchange.resource(), outranking(policy, all.applying(other -> other.covers(exchange)))));
        return answer(Stream.concat(queues, exchanges));
    }

    /** An export leaves out the built-in exchanges. */
    private static Stream<ExchangeDefinition> exchangesOf(Topology topology) {
        return Stream.concat(ExchangeDefinition.BUILT_IN.stream(), topology.exchanges().stream());
    }

    private static String outranking(Policy policy, List<Policy> applying) {
        Policy.Id winner = applying.get(0).id();
        return winner.equals(policy.id()) ? "" : "the " + winner + " wins by its priority, and only one policy applies";
    }

    private static ApiResponse answer(Stream<Match> matches) {
        Map<Boolean, List<Match>> byEffect = matches.sorted(
                        Comparator.comparing(match -> match.resource().name()))
                .collect(Collectors.partitioningBy(match -> match.objection().isEmpty()));
        List<Match> applying = requireNonNull(byEffect.get(true));
        List<Match> excluded = requireNonNull(byEffect.get(false));
        ObjectNode json = ApiResponse.object().put("applies", applying.size()).put("excluded", excluded.size());
        ArrayNode items = json.putArray("items");
        Stream.concat(applying.stream().limit(MAX_NAMES), excluded.stream().limit(MAX_NAMES))
                .forEach(match -> items.addObject()
                        .put("name", match.resource().name())
                        .put("type", match.resource().isQueue() ? "queue" : "exchange")
                        .put("objection", match.objection()));
        return ApiResponse.json(json);
    }
}
