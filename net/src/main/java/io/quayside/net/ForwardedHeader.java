package io.quayside.net;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The headers in which HTTP proxies name their clients. Only one is ever read, because a proxy that writes one passes the
 * other on as its client sent it.
 */
public enum ForwardedHeader {
    /** With X-Forwarded-Proto. */
    X_FORWARDED_FOR("X-Forwarded-For"),
    /** RFC 7239. */
    FORWARDED("Forwarded");

    private static final Pattern PARAMETER = Pattern.compile("(\\w+)=(?:\"([^\"\\\\]*)\"|([^\"\\\\]*))");
    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[\\d.]+):\\d+");

    public final String label;

    /**
     * What one proxy says of its client.
     *
     * @param address null if it is hidden or cannot be read
     */
    record Hop(@Nullable InetAddress address, boolean isSecure) {}

    ForwardedHeader(String label) {
        this.label = label;
    }

    /** The last hop is from the nearest proxy. The first ones may be the client's own invention. */
    List<Hop> hops(HttpHeaders headers) {
        if (this == FORWARDED) {
            return elements(headers, label).stream().map(ForwardedHeader::hop).toList();
        }
        List<String> schemes = elements(headers, "X-Forwarded-Proto");
        boolean isSecure = !schemes.isEmpty() && schemes.get(schemes.size() - 1).equalsIgnoreCase("https");
        return elements(headers, label).stream()
                .map(node -> new Hop(address(node), isSecure))
                .toList();
    }

    /** Splits inside quotes too, so that a quote that the client leaves open cannot swallow what a proxy appends. */
    private static List<String> elements(HttpHeaders headers, String name) {
        return headers.getAll(name).stream()
                .flatMap(line -> Stream.of(line.split(",", -1)))
                .map(String::strip)
                .toList();
    }

    private static Hop hop(String element) {
        Map<String, String> parameters = new HashMap<>();
        for (String text : element.split(";", -1)) {
            Matcher parameter = PARAMETER.matcher(text.strip());
            if (!parameter.matches()) {
                return new Hop(null, false);
            }
            parameters.put(
                    parameter.group(1).toLowerCase(Locale.ROOT),
                    requireNonNullElse(parameter.group(2), parameter.group(3)));
        }
        return new Hop(address(parameters.getOrDefault("for", "")), "https".equalsIgnoreCase(parameters.get("proto")));
    }

    private static @Nullable InetAddress address(String node) {
        Matcher withPort = WITH_PORT.matcher(node);
        return NetUtil.createInetAddressFromIpAddressString(withPort.matches() ? withPort.group(1) : node);
    }
}
