package io.quayside.bridge.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.bridge.pump.PumpLimits;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.stream.Stream;

/** Reads a bridge's settings from JSON. A setting that would have no effect is refused. */
public final class BridgeJson {
    private static final int MAX_NAME_BYTES = 200;
    private static final int AWS_BATCH = 10;
    private static final int MAX_PREFETCH = 10_000;

    private BridgeJson() {}

    /** @throws Refusal if the JSON is not a valid bridge */
    public static BridgeSpec read(BridgeSpec.Id id, JsonFields json) {
        json.ignore("name", "vhost", Shovel.SETTING);
        if (id.name().isEmpty()
                || id.name().getBytes(UTF_8).length > MAX_NAME_BYTES
                || id.name().startsWith("amq.")
                || id.name().startsWith("quayside.")) {
            throw json.invalid("a bridge's name has 1 to " + MAX_NAME_BYTES
                    + " bytes, and starts with neither amq. nor quayside.");
        }
        BridgeSpec.Job job = json.has("migrate") ? migration(json.object("migrate")) : forward(id, json);
        boolean paused = json.flag("paused", false);
        if (json.optionalText(BridgeSpec.AWS_MIGRATION)
                .filter(phase -> !phase.matches("start|finish|abort") || !isFromSqsToLocalQueue(job))
                .isPresent()) {
            throw json.invalid("'" + BridgeSpec.AWS_MIGRATION
                    + "' is start, finish or abort, on a bridge from SQS to a local queue");
        }
        json.refuseUnread();
        return new BridgeSpec(
                id, job, paused, json.copy().put("name", id.name()).put("vhost", id.vhost()));
    }

    private static boolean isFromSqsToLocalQueue(BridgeSpec.Job job) {
        return job instanceof BridgeSpec.Forward forward
                && forward.from() instanceof BridgeEnd.Aws aws
                && aws.bucket() == null
                && forward.to() instanceof BridgeEnd.Local local
                && local.isQueue();
    }

    /** @throws Refusal if the JSON is not a valid migration */
    public static BridgeSpec.Migrate migration(JsonFields json) {
        String phase = json.text("phase");
        BridgeSpec.Migrate job = new BridgeSpec.Migrate(
                BridgeEndJson.remote(json, "management", "http"),
                BridgeEndJson.remote(json, "rabbitmq", "amqp"),
                Stream.of(BridgeSpec.Phase.values())
                        .filter(each -> each.name().equalsIgnoreCase(phase))
                        .findFirst()
                        .orElseThrow(() -> json.invalid("'phase' must be start, finish or abort")));
        json.refuseUnread();
        return job;
    }

    private static BridgeSpec.Forward forward(BridgeSpec.Id id, JsonFields json) {
        if (!json.has("from") || !json.has("to")) {
            throw json.invalid("a bridge needs 'from' and 'to'");
        }
        BridgeEnd from = BridgeEndJson.read(json.object("from"), id.vhost(), true);
        BridgeEnd to = BridgeEndJson.read(json.object("to"), id.vhost(), false);
        String park = json.has("park") ? json.name("park") : id.name() + ".parked";
        if (from.toString().equals(to.toString())
                && !(to instanceof BridgeEnd.Local local && local.node().key() != null)) {
            throw json.invalid("'from' and 'to' are the same");
        } else if (from instanceof BridgeEnd.Local local
                && local.vhost().equals(id.vhost())
                && local.node().resource().equals(Resource.queue(park))) {
            throw json.invalid("'park' cannot be the source");
        }
        return new BridgeSpec.Forward(from, to, limits(json, from, to), park);
    }

    private static PumpLimits limits(JsonFields json, BridgeEnd from, BridgeEnd to) {
        int prefetch = json.number("prefetch", from instanceof BridgeEnd.Aws ? 200 : 4000, 1, MAX_PREFETCH);
        if (to instanceof BridgeEnd.Http || to instanceof BridgeEnd.Lambda) {
            int batch = json.number("batch", 10, 1, MAX_PREFETCH);
            if (json.has("prefetch") && json.has("batch") && batch > prefetch) {
                throw json.invalid("'batch' cannot be more than 'prefetch'");
            }
            return new PumpLimits(
                    json.has("prefetch") ? prefetch : Math.max(prefetch, batch),
                    batch,
                    json.number("window", 0, 0, 300_000),
                    json.number("concurrency", 1, 1, 100),
                    json.number("attempts", 10, 1, 1000),
                    false);
        } else if (to instanceof BridgeEnd.Aws aws) {
            // AWS may fail one entry and accept the next, so a FIFO call holds only one message of each group.
            return new PumpLimits(
                    prefetch,
                    json.number("batch", AWS_BATCH, 1, AWS_BATCH),
                    json.number("window", 0, 0, 300_000),
                    json.number("concurrency", aws.allowsConcurrentCalls() ? 8 : 1, 1, 100),
                    1,
                    aws.isFifo());
        }
        for (String setting : List.of("batch", "window", "concurrency", "attempts")) {
            if (json.has(setting)) {
                throw json.invalid("'" + setting + "' is for a target of AWS or HTTP");
            }
        }
        return PumpLimits.pipelined(prefetch);
    }
}
