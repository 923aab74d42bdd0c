package io.quayside.admin.api.streams;

import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;

/** Moves a queue that reads a stream to another place in the stream. */
public record PositionsApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        routes.add("POST /api/queues/:vhost/:name/position", ApiRole.MANAGEMENT, this::move);
    }

    private ApiResponse move(ApiRequest call) throws IOException {
        Value to = JsonFields.ofRequest(call.body()).asTable().getOrDefault("to", Value.of(""));
        long removed =
                access.ask(call, new Request.SeekPosition(call.path("name"), StreamJson.offset("to", to.show())));
        return ApiResponse.json(ApiResponse.object().put("removed", removed));
    }
}
