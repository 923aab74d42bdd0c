package io.quayside.gateway.config;

import static java.util.Objects.requireNonNullElse;

import io.quayside.net.ForwardedHeader;
import io.quayside.net.Subnet;
import io.quayside.net.TrustedProxies;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that name the proxies in front of the server. */
final class ProxyOptions {
    @Option(
            names = "--proxy-protocol-from",
            paramLabel = "CIDR",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = OptionConverters.AddressRange.class,
            description = "The proxies that start each connection with a PROXY header, such as 10.0.0.0/24.")
    private List<Subnet> tcp = new ArrayList<>();

    @Option(
            names = "--trusted-proxies",
            paramLabel = "CIDR",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            converter = OptionConverters.AddressRange.class,
            description = "The HTTP proxies whose header names the client.")
    private List<Subnet> http = new ArrayList<>();

    @Option(
            names = "--forwarded-header",
            paramLabel = "NAME",
            converter = OptionConverters.HeaderName.class,
            description = "That header: Forwarded, or X-Forwarded-For with X-Forwarded-Proto. Default: X-Forwarded-For")
    private @Nullable ForwardedHeader header;

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    TrustedProxies settings() {
        if (header != null && http.isEmpty()) {
            throw new IllegalArgumentException("--forwarded-header needs --trusted-proxies");
        }
        return new TrustedProxies(
                List.copyOf(tcp), List.copyOf(http), requireNonNullElse(header, ForwardedHeader.X_FORWARDED_FOR));
    }
}
