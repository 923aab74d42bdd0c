package io.quayside.admin.metrics;

import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.core.topology.NamePattern;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The families of metrics, the vhosts and the queues that a scrape asks for. */
record ScrapeFilter(Predicate<String> family, Predicate<String> vhost, Predicate<String> queue) {
    static final ScrapeFilter ALL = new ScrapeFilter(any -> true, any -> true, any -> true);

    /** As in RabbitMQ, a query without {@code family} selects no family, and one without {@code vhost} every vhost. */
    static ScrapeFilter of(ApiRequest call) {
        List<String> families = call.query().getOrDefault("family", List.of());
        List<String> vhosts = call.query().getOrDefault("vhost", List.of());
        try {
            Optional<NamePattern> queues = call.query("queue").map(NamePattern::new);
            return new ScrapeFilter(
                    families::contains,
                    vhost -> vhosts.isEmpty() || vhosts.contains(vhost),
                    queue -> queues.map(pattern -> pattern.isFoundIn(queue)).orElse(true));
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest("queue is not a regular expression");
        }
    }
}
