package io.quayside.admin.api.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.node.SampleWriter;
import io.quayside.admin.api.streams.StreamJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Lists, declares and deletes exchanges. */
public record ExchangesApi(VhostAccess access, SampleWriter samples) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/exchanges", ApiRole.MANAGEMENT, this::list);
        routes.add("GET /api/exchanges/:vhost", ApiRole.MANAGEMENT, this::list);
        routes.add("GET /api/exchanges/:vhost/:name", ApiRole.MANAGEMENT, this::get);
        routes.add("PUT /api/exchanges/:vhost/:name", ApiRole.MANAGEMENT, this::put);
        routes.add("DELETE /api/exchanges/:vhost/:name", ApiRole.MANAGEMENT, this::delete);
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        List<ExchangeReport> all = access.askEach(access.vhosts(call), new Request.ReportExchanges(null));
        all.sort(Comparator.comparing(ExchangeReport::vhost).thenComparing(ExchangeReport::name));
        return ListResponses.of(call, all, ExchangeReport::name, ExchangesApi::json);
    }

    private ApiResponse get(ApiRequest call) throws IOException {
        ExchangeReport exchange = existing(call);
        ObjectNode json = samples.addTo(json(exchange), call, exchange.vhost(), Resource.exchange(exchange.name()));
        CommonJson.putDetailedRates(json, "incoming", "outgoing");
        return ListResponses.one(call, json);
    }

    private Optional<ExchangeReport> find(ApiRequest call) throws IOException {
        return access
                .vhost(call)
                .administer(new Request.ReportExchanges(PathNames.exchange(call.path("name"))))
                .stream()
                .findFirst();
    }

    private ExchangeReport existing(ApiRequest call) throws IOException {
        return find(call)
                .orElseThrow(() -> ApiException.notFound(
                        "no " + Resource.exchange(call.path("name")).describeIn(call.path("vhost"))));
    }

    private ApiResponse put(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        String type = body.optionalText("type").orElse("direct");
        ExchangeDefinition exchange = new ExchangeDefinition(
                PathNames.checkedName(call.path("name")),
                ExchangeType.named(type)
                        .orElseThrow(() -> ApiException.badRequest("unknown exchange type '" + type + "'")),
                body.flag("durable", false),
                body.flag("auto_delete", false),
                body.flag("internal", false),
                body.table("arguments"));
        boolean isNew = find(call).isEmpty();
        call.requirePrecondition(!isNew, "the exchange '" + exchange.name() + "'");
        access.ask(call, new Request.DeclareExchange(exchange));
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        access.ask(call, new Request.DeleteExchange(existing(call).name(), call.flag("if-unused")));
        return ApiResponse.NO_CONTENT;
    }

    static ObjectNode json(ExchangeReport exchange) {
        ObjectNode json = DefinitionsExport.exchange(exchange.vhost(), exchange.definition())
                .setAll(CommonJson.policies(exchange.policies()));
        Optional.ofNullable(exchange.archive())
                .ifPresent(
                        archive -> json.set("archive", StreamJson.of(archive).put("is_open", exchange.isArchiving())));
        json.set("producer_protocols", CommonJson.protocols(exchange.producerProtocols()));
        return json.set("message_stats", CommonJson.stats(exchange.counts(), CommonJson.EXCHANGE_STATS));
    }
}
