package io.quayside.admin.api.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.node.SampleWriter;
import io.quayside.admin.definitions.AwsJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.definitions.JsonDocument;
import io.quayside.admin.definitions.TopologyJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.Bridges;
import io.quayside.core.Definitions;
import io.quayside.core.access.Permission;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.report.VhostReport;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists, adds and deletes vhosts. */
public record VhostsApi(VhostAccess access, Bridges bridges, SampleWriter samples) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/vhosts", ApiRole.MANAGEMENT, this::list);
        routes.add(
                "GET /api/vhosts/:vhost",
                ApiRole.ADMINISTRATOR,
                call -> ListResponses.one(
                        call,
                        samples.addTo(
                                json(access.vhost(call), protectedVhosts().read()), call, call.path("vhost"), null)));
        routes.add("PUT /api/vhosts/:vhost", ApiRole.ADMINISTRATOR, this::put);
        routes.add("DELETE /api/vhosts/:vhost", ApiRole.ADMINISTRATOR, this::delete);
        routes.add("POST /api/vhosts/:vhost/deletion/protection", ApiRole.ADMINISTRATOR, call -> protect(call, true));
        routes.add(
                "DELETE /api/vhosts/:vhost/deletion/protection", ApiRole.ADMINISTRATOR, call -> protect(call, false));
    }

    private JsonDocument protectedVhosts() {
        return new JsonDocument(access.broker(), "protected-vhosts");
    }

    private ApiResponse protect(ApiRequest call, boolean isProtected) throws IOException {
        String name = access.vhost(call).name();
        protectedVhosts().change(isProtected ? all -> all.put(name, true) : all -> all.remove(name));
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        String name = access.vhost(call).name();
        if (protectedVhosts().read().has(name)) {
            throw new ApiException(
                    HttpResponseStatus.PRECONDITION_FAILED,
                    "precondition_failed",
                    "vhost '" + name + "' is protected from deletion");
        }
        bridges.deleteAllIn(name);
        access.broker().deleteVhost(name, call.requester());
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        List<ObjectNode> vhosts = new ArrayList<>();
        // Does not wait for vhosts that have no leader, since the list is needed most when a cluster is in trouble.
        Set<String> unserved = access.broker().cluster().stream()
                .flatMap(cluster -> cluster.status().leaderless())
                .collect(Collectors.toSet());
        ObjectNode protectedVhosts = protectedVhosts().read();
        for (Vhost vhost : access.monitorable(call.login())) {
            vhosts.add(unserved.contains(vhost.name()) ? stopped(vhost.name()) : json(vhost, protectedVhosts));
        }
        access.damage(call.login()).stream()
                .filter(damage -> damage.queue() == null && damage.node() == null)
                .forEach(damage -> vhosts.add(stopped(damage.vhost())));
        return ListResponses.of(call, vhosts.stream());
    }

    private ObjectNode stopped(String vhost) {
        return ApiResponse.object()
                .put("name", vhost)
                .put(
                        AwsJson.ACCOUNT_ID,
                        DefinitionsExport.accountId(access.broker().catalog(), vhost))
                .set("cluster_state", ApiResponse.object().put(access.nodeOf(vhost), "stopped"));
    }

    /** As in RabbitMQ, a local user who makes a vhost gets every permission in it. */
    private ApiResponse put(ApiRequest call) throws IOException {
        String name = PathNames.checkedName(call.path("vhost"));
        JsonFields body = JsonFields.ofRequest(call.body());
        boolean tracing = body.flag("tracing", false);
        boolean isProtected = body.flag("protected_from_deletion", false);
        boolean isNew = access.broker().findVhost(name).isEmpty();
        call.requirePrecondition(!isNew, "the vhost '" + name + "'");
        List<Permission> granted = isNew && call.login().isLocal()
                ? List.of(Permission.everything(call.user().name(), name))
                : List.of();
        Map<String, String> accountIds =
                AwsJson.readAccountId(body).map(id -> Map.of(name, id)).orElse(Map.of());
        requireAccountIds(accountIds);
        access.broker()
                .importDefinitions(
                        new Definitions(
                                List.of(name),
                                accountIds,
                                List.of(),
                                granted,
                                List.of(),
                                List.of(),
                                Map.of(name, TopologyJson.ofVhostAlone(name, body))),
                        call.requester());
        // Another caller may have made the vhost meanwhile.
        requireAccountIds(accountIds);
        if (body.has("protected_from_deletion")) {
            protect(call, isProtected);
        }
        if (body.has("tracing")) {
            access.existing(name).administer(new Request.SetTracing(tracing));
        }
        return ApiResponse.stored(isNew);
    }

    private void requireAccountIds(Map<String, String> byVhost) {
        byVhost.forEach((vhost, id) -> access.broker()
                .catalog()
                .whyKeepsOtherId(vhost, id)
                .ifPresent(why -> {
                    throw ApiException.badRequest(why);
                }));
    }

    private ObjectNode json(Vhost vhost, ObjectNode protectedVhosts) throws IOException {
        VhostReport report = vhost.administer(new Request.ReportVhost());
        ObjectNode json = DefinitionsExport.vhost(vhost.name(), report.label(), report.defaultQueueType())
                .put("tracing", report.tracing())
                .put(
                        AwsJson.ACCOUNT_ID,
                        DefinitionsExport.accountId(access.broker().catalog(), vhost.name()));
        json.put("protected_from_deletion", protectedVhosts.has(vhost.name()));
        json.withObjectProperty("metadata").put("protected_from_deletion", protectedVhosts.has(vhost.name()));
        json.putObject("cluster_state").put(access.nodeOf(vhost.name()), "running");
        json.set("message_stats", CommonJson.clientStats(report.allFlows()));
        return json.setAll(
                CommonJson.messageCounts(report.ready(), report.leased(), report.delayed(), report.depthRates()));
    }
}
