package io.quayside.admin.api.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.clients.ClientJson;
import io.quayside.admin.api.node.SampleWriter;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists, declares, pauses, purges and deletes queues. */
public record QueuesApi(VhostAccess access, SampleWriter samples) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/queues", ApiRole.MANAGEMENT, call -> list(call, reports(call, false)));
        routes.add("GET /api/queues/detailed", ApiRole.MANAGEMENT, call -> list(call, reports(call, true)));
        routes.add("GET /api/queues/:vhost", ApiRole.MANAGEMENT, call -> list(call, reports(call, false)));
        routes.add("GET /api/users/:user/queues", ApiRole.MANAGEMENT, this::listExclusive);
        routes.add("GET /api/queues/:vhost/:name", ApiRole.MANAGEMENT, this::get);
        routes.add("PUT /api/queues/:vhost/:name", ApiRole.MANAGEMENT, this::put);
        routes.add("DELETE /api/queues/:vhost/:name", ApiRole.MANAGEMENT, this::delete);
        routes.add("DELETE /api/queues/:vhost/:name/contents", ApiRole.MANAGEMENT, this::purge);
        routes.add("PUT /api/queues/:vhost/:name/pause", ApiRole.MANAGEMENT, call -> setPaused(call, true));
        routes.add("PUT /api/queues/:vhost/:name/resume", ApiRole.MANAGEMENT, call -> setPaused(call, false));
    }

    private List<QueueReport> reports(ApiRequest call, boolean withAges) throws IOException {
        List<QueueReport> all = access.askEach(access.vhosts(call), new Request.ReportQueues(null, withAges));
        all.sort(Comparator.comparing(QueueReport::vhost).thenComparing(QueueReport::name));
        return all;
    }

    private ApiResponse list(ApiRequest call, List<QueueReport> queues) {
        return ListResponses.of(call, queues, QueueReport::name, new QueueJson(access)::of);
    }

    /** Lists the exclusive queues of one user's connections. */
    private ApiResponse listExclusive(ApiRequest call) throws IOException {
        Set<String> connections = access.askEach(access.vhosts(call), new Request.ReportConnections()).stream()
                .filter(connection -> connection.user().equals(call.path("user")))
                .map(connection -> connection.info().name())
                .collect(Collectors.toSet());
        return list(
                call,
                reports(call, false).stream()
                        .filter(queue -> queue.owner() != null
                                && connections.contains(queue.owner().name()))
                        .toList());
    }

    private ApiResponse get(ApiRequest call) throws IOException {
        Vhost vhost = access.vhost(call);
        QueueReport queue = vhost.administer(new Request.ReportQueues(call.path("name"), true)).stream()
                .findFirst()
                .orElseThrow(() -> missing(call));
        ObjectNode json = new QueueJson(access).of(queue);
        CommonJson.putDetailedRates(json, "incoming", "deliveries");
        if (queue.oldestArrival() != 0) {
            json.put("oldest_message_age", Math.max(0, access.broker().clock().millis() - queue.oldestArrival()));
        }
        vhost.administer(new Request.ShowAlias(queue.name())).ifPresent(shown -> json.put("aws_name", shown));
        List<ConnectionReport> connections =
                queue.consumers() == 0 ? List.of() : vhost.administer(new Request.ReportConnections());
        new ClientJson(access)
                .consumers(connections, consumer -> consumer.queue().equals(queue.name()))
                .forEach(json.putArray("consumer_details")::add);
        return ListResponses.one(call, samples.addTo(json, call, vhost.name(), Resource.queue(queue.name())));
    }

    private ApiResponse put(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        if (body.flag("exclusive", false)) {
            throw ApiException.badRequest("an exclusive queue would end with this request");
        }
        String name = PathNames.checkedName(call.path("name"));
        QueueDefinition queue = new QueueDefinition(
                name,
                QueuePreset.DECLARED,
                body.flag("durable", false),
                false,
                body.flag("auto_delete", false),
                body.settings("arguments", ""));
        boolean isNew =
                access.vhost(call).administer(new Request.ShowAlias(name)).isEmpty();
        call.requirePrecondition(!isNew, "the queue '" + name + "'");
        access.ask(call, new Request.DeclareQueue(queue));
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        if (access.ask(call, new Request.DeleteQueue(call.path("name"), call.flag("if-unused"), call.flag("if-empty")))
                .isEmpty()) {
            throw missing(call);
        }
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse purge(ApiRequest call) throws IOException {
        return ApiResponse.NO_CONTENT.with(
                "X-Purged",
                access.ask(call, new Request.PurgeQueue(call.path("name"), false))
                        .toString());
    }

    private ApiResponse setPaused(ApiRequest call, boolean paused) throws IOException {
        access.ask(call, new Request.PauseQueue(call.path("name"), paused));
        return ApiResponse.NO_CONTENT;
    }

    private static ApiException missing(ApiRequest call) {
        return ApiException.notFound("no " + Resource.queue(call.path("name")).describeIn(call.path("vhost")));
    }
}
