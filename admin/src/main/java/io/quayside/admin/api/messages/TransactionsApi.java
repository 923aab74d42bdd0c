package io.quayside.admin.api.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.access.User;
import io.quayside.core.api.BranchId;
import io.quayside.core.api.BranchResult;
import io.quayside.core.api.BranchStatus;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Shows the XA branches that are in doubt, and lets an administrator decide them. */
public record TransactionsApi(VhostAccess access) {

    private static final String BRANCH = " /api/transactions/:vhost/:xid";
    private static final int BRANCHES_PER_REQUEST = 1000;

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/transactions", ApiRole.MANAGEMENT, this::list);
        routes.add("GET /api/transactions/:vhost", ApiRole.MANAGEMENT, this::list);
        routes.add(
                "POST" + BRANCH + "/commit",
                ApiRole.ADMINISTRATOR,
                call -> change(call, id -> new Request.DecideBranch(id, true)));
        routes.add(
                "POST" + BRANCH + "/rollback",
                ApiRole.ADMINISTRATOR,
                call -> change(call, id -> new Request.DecideBranch(id, false)));
        routes.add("DELETE" + BRANCH, ApiRole.ADMINISTRATOR, call -> change(call, Request.ForgetBranch::new));
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        User user = call.user();
        List<ObjectNode> shown = new ArrayList<>();
        for (Vhost vhost : access.vhosts(call)) {
            branchesOf(vhost).stream()
                    .filter(branch -> user.isMonitor() || branch.user().equals(user.name()))
                    .forEach(branch -> shown.add(json(vhost.name(), branch)));
        }
        return ListResponses.of(call, shown.stream());
    }

    private static List<BranchStatus> branchesOf(Vhost vhost) throws IOException {
        List<BranchStatus> all = new ArrayList<>();
        List<BranchStatus> some;
        do {
            some = vhost.administer(new Request.ListBranches(
                    all.isEmpty() ? null : all.get(all.size() - 1).id(), BRANCHES_PER_REQUEST));
            all.addAll(some);
        } while (some.size() == BRANCHES_PER_REQUEST);
        return all;
    }

    private ApiResponse change(ApiRequest call, Function<BranchId, Request<BranchResult>> request) throws IOException {
        Vhost vhost = access.vhost(call);
        BranchId id = branchId(call.path("xid"));
        BranchResult result = vhost.administer(request.apply(id));
        if (result.outcome() == BranchResult.Outcome.UNKNOWN) {
            throw ApiException.notFound(result.detail());
        } else if (result.outcome() != BranchResult.Outcome.DONE) {
            throw ApiException.badRequest(result.detail());
        }

        return ApiResponse.NO_CONTENT;
    }

    private static BranchId branchId(String text) {
        try {
            return BranchId.parse(text);
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest(
                    "an Xid has the form FORMAT.GLOBAL-ID.QUALIFIER, as the list of transactions shows it");
        }
    }

    private ObjectNode json(String vhost, BranchStatus branch) {
        ObjectNode json = ApiResponse.object()
                .put("name", branch.id().toString())
                .put("vhost", vhost)
                .put("user", branch.user())
                .put("state", branch.state().name().toLowerCase(Locale.ROOT))
                .put("prepared_at", branch.preparedAt())
                .put("age_seconds", Math.max(0, access.broker().clock().millis() - branch.preparedAt()) / 1000)
                .put("sends", branch.sends())
                .put("receives", branch.receives());
        branch.queues().forEach(json.putArray("queues")::add);
        return json;
    }
}
