package io.quayside.jms.transport;

import java.io.UnsupportedEncodingException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection URL. Its error messages never quote a secret.
 *
 * <p>{@code amqp[s]://[user:password@]host[:port][,host[:port]...][/vhost][?option=value&...]}
 */
public final class ConnectionUrl {
    private static final Pattern WHOLE =
            Pattern.compile("(?i)(amqps?)://(?:([^:/?]*)(?::([^/?]*))?@)?([^/?@]+)(?:/([^?@]*))?(?:\\?(.*))?");
    private static final Pattern HOST = Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    final boolean tls;
    final List<InetSocketAddress> hosts = new ArrayList<>();

    /** Empty for the default vhost. */
    final String vhost;

    private final String user;
    private final String password;
    private final Map<UrlOption, String> options = new EnumMap<>(UrlOption.class);

    /** @throws IllegalArgumentException if the URL is invalid */
    public ConnectionUrl(String text) {
        Matcher parts = WHOLE.matcher(text.trim());
        if (!parts.matches()) {
            throw malformed();
        }
        tls = parts.group(1).equalsIgnoreCase("amqps");
        user = decoded(parts.group(2));
        password = decoded(parts.group(3));
        vhost = decoded(parts.group(5));
        for (String host : parts.group(4).split(",", -1)) {
            hosts.add(host(host.trim()));
        }
        if (parts.group(6) != null) {
            Stream.of(parts.group(6).split("&"))
                    .map(String::trim)
                    .filter(pair -> !pair.isEmpty())
                    .forEach(this::takeOption);
        }
    }

    public String user() {
        return user;
    }

    public String password() {
        return password;
    }

    /** Null if the login is by password or certificate. */
    @Nullable
    TokenFile tokenFile() {
        return text(UrlOption.TOKEN_FILE).isEmpty() ? null : new TokenFile(text(UrlOption.TOKEN_FILE));
    }

    public boolean leadsToSameVhostAs(ConnectionUrl other) {
        return hosts.equals(other.hosts) && vhost.equals(other.vhost);
    }

    public String text(UrlOption option) {
        return options.getOrDefault(option, option.defaultValue);
    }

    public int number(UrlOption option) {
        return Integer.parseInt(text(option));
    }

    private InetSocketAddress host(String text) {
        Matcher parts = HOST.matcher(text);
        if (!parts.matches()) {
            throw malformed();
        }
        int port = parts.group(3) != null ? Integer.parseInt(parts.group(3)) : tls ? 5671 : 5672;
        return InetSocketAddress.createUnresolved(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    private void takeOption(String pair) {
        String[] sides = pair.split("=", 2);
        UrlOption option = UrlOption.named(sides[0].trim());
        String value = sides.length == 2 ? decoded(sides[1].trim()) : "";
        option.check(value);
        if (option.isTlsOption() && !tls) {
            throw new IllegalArgumentException("the option " + option.key + " needs amqps://");
        } else if (options.put(option, value) != null) {
            throw new IllegalArgumentException("the option " + option.key + " is given twice");
        }
    }

    private static String decoded(@Nullable String part) {
        try {
            return part == null ? "" : URLDecoder.decode(part.replace("+", "%2B"), "UTF-8");
        } catch (IllegalArgumentException | UnsupportedEncodingException e) {
            throw new IllegalArgumentException("a % in the URL must be written %25");
        }
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "the URL is not like amqp://user:password@host:5672,host:5672/vhost?option=value."
                        + " In a name or a password, / ? and % must be percent-encoded");
    }
}
