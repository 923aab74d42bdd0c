package io.quayside.sqs.api;

import io.quayside.core.binary.PercentEncoding;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Identifies a queue or a topic. It has no region, because every region is accepted. */
public record Arn(AwsService service, String account, String name) {
    private static final Pattern FORM = Pattern.compile("arn:[a-z-]+:([a-z]+):[^:]*:(\\d{12}):([^:]+)");
    private static final Pattern PLACE = Pattern.compile("(arn:[a-z-]{1,32}:)[a-z]+(:[\\w-]{0,64}:)");
    private static final int ACCOUNT_DIGITS = 12;
    private static final Pattern URL_PATH_WITHOUT_ACCOUNT = Pattern.compile("(?:[a-z]+://[^?#]*)?/queue/([^/?#]+)/?");

    public static Optional<Arn> parse(AwsService service, String text) {
        Matcher arn = FORM.matcher(text);
        return arn.matches() && arn.group(1).equals(service.label)
                ? PercentEncoding.decode(arn.group(3)).map(name -> new Arn(service, arn.group(2), name))
                : Optional.empty();
    }

    /**
     * Only the URL's path is used. It is {@code /ACCOUNT/NAME}, or {@code /queue/NAME} as older versions of ElasticMQ
     * had it.
     */
    public static Optional<Arn> ofQueueUrl(String url, Supplier<String> defaultAccount) {
        // Every request names its queue, and a pattern would be tried at each of the URL's characters.
        int end = url.endsWith("/") ? url.length() - 1 : url.length();
        int slash = url.lastIndexOf('/', end - 1);
        String name = url.substring(slash + 1, end);
        if (endsWithAccount(url, slash) && !name.isEmpty() && name.indexOf('?') < 0 && name.indexOf('#') < 0) {
            return ofQueue(url.substring(slash - ACCOUNT_DIGITS, slash), name);
        }
        Matcher withoutAccount = URL_PATH_WITHOUT_ACCOUNT.matcher(url);
        return withoutAccount.matches() ? ofQueue(defaultAccount.get(), withoutAccount.group(1)) : Optional.empty();
    }

    /** True if the path segment that ends at {@code end} is an account's id. */
    private static boolean endsWithAccount(String url, int end) {
        int start = end - ACCOUNT_DIGITS;
        if (start < 0 || (start > 0 && url.charAt(start - 1) != '/')) {
            return false;
        }
        for (int i = start; i < end; i++) {
            if (url.charAt(i) < '0' || url.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    private static Optional<Arn> ofQueue(String account, String encodedName) {
        return PercentEncoding.decode(encodedName).map(name -> new Arn(AwsService.SQS, account, name));
    }

    public String in(String region) {
        return "arn:aws:" + service.label + ":" + region + ":" + account + ":" + PercentEncoding.encode(name);
    }

    /**
     * This ARN in the partition and region of another, so that what a client wrote reads back as it was.
     *
     * @param defaultRegion applies if {@code written} is no ARN
     */
    public String inRegionOf(String written, String defaultRegion) {
        Matcher place = PLACE.matcher(written);
        return place.lookingAt()
                ? place.group(1) + service.label + place.group(2) + account + ":" + PercentEncoding.encode(name)
                : in(defaultRegion);
    }

    public String urlAt(String serverUrl) {
        return serverUrl + "/" + account + "/" + PercentEncoding.encode(name);
    }
}
