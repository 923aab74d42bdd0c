package io.quayside.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.definitions.DefinitionsJson;
import io.quayside.admin.definitions.PolicyJson;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Policy;
import io.quayside.core.vhost.Vhost;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The calls of RabbitMQ's management API that are served. They wait for the core, so they run on no event loop. */
record ManagementApi(Broker broker) {
    private static final Pattern POLICY = Pattern.compile("(PUT|DELETE) /api/(operator-)?policies/([^/]+)/([^/]+)");

    /** @param line the method and the path, as in {@code GET /api/overview} */
    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    record Call(User user, String line, boolean isJson, byte[] body) {}

    Answer answer(Call call) {
        try {
            return route(call);
        } catch (Refusal refusal) {
            return Answer.of(refusal);
        } catch (IOException e) {
            return Answer.error(HttpResponseStatus.SERVICE_UNAVAILABLE, "unavailable", String.valueOf(e.getMessage()));
        }
    }

    private Answer route(Call call) throws IOException {
        Matcher policy = POLICY.matcher(call.line());
        if (call.line().equals("GET /api/health/checks/alarms")) {
            return alarms();
        } else if (call.line().equals("POST /api/definitions")) {
            return loadDefinitions(call);
        } else if (policy.matches()) {
            Policy.Kind kind = policy.group(2) == null ? Policy.Kind.USER : Policy.Kind.OPERATOR;
            return changePolicy(call, decode(policy.group(3)), new Policy.Id(kind, decode(policy.group(4))));
        }
        throw new Refusal(Refusal.Reason.NOT_FOUND, call.line() + " is not supported");
    }

    /** 200 while publishers are served, and 503 while they must wait. */
    private Answer alarms() {
        return broker.catalog().accounts().keySet().stream()
                .flatMap(name -> broker.vhost(name).map(Vhost::alarm).stream())
                .findFirst()
                .map(alarm -> new Answer(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        Answer.object().put("status", "failed").put("reason", alarm.text())))
                .orElseGet(
                        () -> new Answer(HttpResponseStatus.OK, Answer.object().put("status", "ok")));
    }

    private Answer loadDefinitions(Call call) throws IOException {
        require(call.user().isAdministrator(), "Not administrator user");
        // A page on another site can make a browser POST with its login, but not as JSON.
        if (!call.isJson()) {
            return Answer.error(
                    HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE, "bad_request", "Content-Type must be application/json");
        }
        List<String> leftOut = new DefinitionsJson(call.body()).loadInto(broker);
        ObjectNode report = Answer.object();
        leftOut.forEach(report.putArray("not_carried_over")::add);
        return leftOut.isEmpty() ? Answer.DONE : new Answer(HttpResponseStatus.OK, report);
    }

    private Answer changePolicy(Call call, String vhostName, Policy.Id id) throws IOException {
        User user = call.user();
        if (!user.isAdministrator()) {
            require(id.kind() == Policy.Kind.USER, "Not administrator user");
            require(user.isPolicymaker(), "Not policymaker user");
            require(
                    broker.gatekeeper()
                            .principal(user.name(), vhostName)
                            .objection()
                            .isEmpty(),
                    "User not authorised to access virtual host");
        }
        Vhost vhost = broker.vhost(vhostName)
                .orElseThrow(() -> new Refusal(Refusal.Reason.NOT_FOUND, "vhost " + vhostName + " not found"));
        vhost.administer(
                call.line().startsWith("PUT")
                        ? new Request.SetPolicy(PolicyJson.read(id, call.body()))
                        : new Request.ClearPolicy(id));
        return Answer.DONE;
    }

    private static void require(boolean allowed, String otherwise) {
        if (!allowed) {
            throw new Refusal(Refusal.Reason.FORBIDDEN, otherwise);
        }
    }

    private static String decode(String segment) {
        try {
            return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Reason.INVALID, "the path is not properly percent-encoded");
        }
    }
}
