package io.quayside.admin.api.topology;

import static io.quayside.admin.http.ApiRoutes.Flag.EXPORTS_SECRETS;
import static io.quayside.admin.http.ApiRoutes.Flag.LARGE_BODY;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.definitions.DefinitionsJson;
import io.quayside.admin.definitions.GlobalParameters;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.admin.http.MultipartForm;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.topology.Topology;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Exports and imports definitions files, for the whole server or for one vhost. */
public record DefinitionsApi(VhostAccess access, Bridges bridges, ServerInfo server) {
    /**
     * Bounds an import's size: one token of JSON can take hundreds of bytes of heap by the time it has been checked.
     */
    private static final int HEAP_BYTES_PER_TOKEN = 1024;

    public void addTo(ApiRoutes routes) {
        for (String path : List.of(" /api/definitions", " /api/definitions/:vhost", " /api/all-configuration")) {
            routes.add("GET" + path, ApiRole.ADMINISTRATOR, this::export, EXPORTS_SECRETS);
            routes.add("POST" + path, ApiRole.ADMINISTRATOR, this::load, LARGE_BODY);
        }
    }

    private ApiResponse export(ApiRequest call) throws IOException {
        Map<String, Topology> topologies = new LinkedHashMap<>();
        for (Vhost vhost : access.vhosts(call)) {
            topologies.put(vhost.name(), vhost.administer(new Request.ExportTopology(false)));
        }
        Map<String, Object> export = new LinkedHashMap<>();
        export.put("rabbit_version", ServerInfo.RABBITMQ_VERSION);
        export.put("rabbitmq_version", ServerInfo.RABBITMQ_VERSION);
        export.put("original_cluster_name", new GlobalParameters(access.broker()).clusterName());
        export.put("product_name", "Quayside");
        export.put("product_version", server.version());
        export.putAll(
                call.path().containsKey("vhost")
                        ? DefinitionsExport.ofOneVhost(access.broker().catalog(), topologies)
                        : DefinitionsExport.ofServer(access.broker().catalog(), topologies));
        export.put(
                "bridges",
                bridges.specs().stream()
                        .filter(spec -> spec.job() instanceof BridgeSpec.Forward
                                && topologies.containsKey(spec.id().vhost()))
                        .map(BridgeSpec::json)
                        .toList());
        export.replace("global_parameters", new GlobalParameters(access.broker()).list());
        return ApiResponse.json(export);
    }

    private ApiResponse load(ApiRequest call) throws IOException {
        byte[] file = uploadedFile(call);
        String into = call.path().containsKey("vhost") ? access.vhost(call).name() : null;
        JsonFields definitions =
                JsonFields.parse(file, access.broker().memory().plan().heapBytes() / HEAP_BYTES_PER_TOKEN);
        DefinitionsJson read = new DefinitionsJson(definitions, into, server.metadataCheck());
        read.requireIssuers(server.identity().webIdentities());
        List<String> leftOut = read.loadInto(access.broker(), bridges, call.requester());
        return leftOut.isEmpty() ? ApiResponse.NO_CONTENT : ApiResponse.json(Map.of("not_carried_over", leftOut));
    }

    private static byte[] uploadedFile(ApiRequest call) throws IOException {
        return switch (String.valueOf(HttpUtil.getMimeType(call.request())).toLowerCase(Locale.ROOT)) {
            case "application/json" -> call.body();
            case "multipart/form-data" -> MultipartForm.field(call.request(), call.body(), "file");
            default ->
                throw new ApiException(
                        HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE,
                        "bad_request",
                        "Content-Type must be application/json or multipart/form-data");
        };
    }
}
