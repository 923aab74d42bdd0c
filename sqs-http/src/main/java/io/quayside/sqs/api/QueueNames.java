package io.quayside.sqs.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.Catalog;
import java.net.URI;
import java.net.URLDecoder;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Queue URLs and ARNs. Of a URL that comes back, only the path counts. */
public record QueueNames(
        Supplier<Catalog> catalog, String region, @Nullable URI publicUrl) {
    private static final Pattern PATH = Pattern.compile("(?:^|/)(\\d{12})/([^/?#]+)/?$");

    /** A queue's name within its account. */
    public record Located(Catalog.Account account, String name) {}

    public Catalog.Account account(String id) {
        return catalog.get().accountWithId(id).orElseThrow(SqsFault::noSuchQueue);
    }

    public Located locate(String url) {
        Matcher path = PATH.matcher(url);
        if (!path.find()) {
            throw SqsFault.noSuchQueue();
        }
        try {
            return new Located(
                    account(path.group(1)), URLDecoder.decode(path.group(2).replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException badlyEncoded) {
            throw SqsFault.noSuchQueue();
        }
    }

    public String url(String requestHost, Located queue) {
        String base = publicUrl == null
                ? "http://" + requestHost
                : publicUrl.toString().replaceFirst("/$", "");
        return base + "/" + queue.account().id() + "/" + PercentEncoding.encode(queue.name());
    }

    public String arn(Located queue) {
        return "arn:aws:sqs:" + region + ":" + queue.account().id() + ":" + PercentEncoding.encode(queue.name());
    }
}
