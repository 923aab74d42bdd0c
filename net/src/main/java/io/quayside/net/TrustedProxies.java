package io.quayside.net;

import java.net.InetAddress;
import java.util.List;

/**
 * The proxies that may say who their clients are. The two lists are apart because a proxy that only copies bytes would
 * also copy a header that its client has forged.
 *
 * @param tcp the proxies that start each connection with the PROXY protocol's header
 * @param http the proxies that add {@code header} to each request
 */
public record TrustedProxies(List<Subnet> tcp, List<Subnet> http, ForwardedHeader header) {
    public static final TrustedProxies NONE = new TrustedProxies(List.of(), List.of(), ForwardedHeader.X_FORWARDED_FOR);

    /** A proxy that is in both lists is taken to speak HTTP at the HTTP ports. */
    public boolean sendsProxyHeader(InetAddress peer, boolean isHttpPort) {
        return contains(tcp, peer) && !(isHttpPort && isHttpProxy(peer));
    }

    boolean isHttpProxy(InetAddress peer) {
        return contains(http, peer);
    }

    private static boolean contains(List<Subnet> subnets, InetAddress address) {
        return !subnets.isEmpty() && subnets.stream().anyMatch(subnet -> subnet.contains(address));
    }
}
