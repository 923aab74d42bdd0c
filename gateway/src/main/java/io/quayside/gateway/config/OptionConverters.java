package io.quayside.gateway.config;

import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.access.Catalog;
import io.quayside.net.ForwardedHeader;
import io.quayside.net.Subnet;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Convert an option's text to its value. On a wrong value, each says what was expected. */
public final class OptionConverters {
    /** Separates the values of an option that takes several. */
    static final String COMMA = "\\s*,\\s*";

    private OptionConverters() {}

    private static String require(String text, String pattern, String expected) {
        if (!text.matches(pattern)) {
            throw new TypeConversionException("'" + text + "' is not " + expected);
        }
        return text;
    }

    static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
                throw new TypeConversionException("'" + text + "' is not a port from 0 to 65535");
            }
            return Integer.valueOf(text);
        }
    }

    static final class Address implements ITypeConverter<InetAddress> {
        @Override
        public InetAddress convert(String text) {
            try {
                return InetAddress.getByName(text);
            } catch (UnknownHostException e) {
                throw new TypeConversionException("'" + text + "' is not an address like 0.0.0.0, or a known host");
            }
        }
    }

    static final class AddressRange implements ITypeConverter<Subnet> {
        @Override
        public Subnet convert(String text) {
            return Subnet.parse(text.strip())
                    .orElseThrow(() -> new TypeConversionException(
                            "'" + text + "' is not an IP address, or a range like 10.0.0.0/24"));
        }
    }

    static final class HeaderName implements ITypeConverter<ForwardedHeader> {
        @Override
        public ForwardedHeader convert(String text) {
            return Stream.of(ForwardedHeader.values())
                    .filter(header -> header.label.equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() ->
                            new TypeConversionException("'" + text + "' is neither X-Forwarded-For nor Forwarded"));
        }
    }

    static final class HttpUrl implements ITypeConverter<URI> {
        @Override
        public URI convert(String text) {
            return URI.create(require(text, "https?://[^/?#\\s]+[^?#\\s]*", "a URL like https://queues.example.com"));
        }
    }

    static final class LdapUrl implements ITypeConverter<URI> {
        @Override
        public URI convert(String text) {
            return URI.create(require(
                    text,
                    "ldaps?://([a-zA-Z0-9.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?/?",
                    "a URL like ldaps://ldap.example.com"));
        }
    }

    static final class Region implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            return require(text, "[a-z0-9-]+", "a region like eu-west-1");
        }
    }

    static final class AccountId implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            try {
                return Catalog.Account.checkedId(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static final class HostPattern implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            return require(text, AllowedHosts.FORM, "a host like hooks.example.com, *.example.com or localhost:8080");
        }
    }

    /** Expands a leading ~, since no shell has expanded a path that comes from the environment or a file. */
    public static Path path(String text) {
        return Path.of(text.replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home"))));
    }
}
