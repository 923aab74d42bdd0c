package io.quayside.net;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Determines where an HTTP request comes from. A connection from loopback does not make its requests local, because a
 * proxy or a browser on the server's machine sends requests on behalf of others.
 *
 * @param client for the audit trail: the client that a trusted proxy names, or else the connection's peer
 * @param address by which the request is judged. It is a loopback address only if the request is local
 * @param isSecure whether the client uses TLS, to the server or to a trusted proxy
 */
public record HttpRequestSource(InetAddress client, InetAddress address, boolean isSecure) {
    /** Stands for a client whose address is hidden. It is not a loopback address. */
    private static final InetAddress UNKNOWN = NetUtil.createInetAddressFromIpAddressString("0.0.0.0");

    /**
     * Unless the peer is a trusted proxy, only the presence of these headers counts, because the client may have set them.
     */
    private static final List<AsciiString> PROXY_HEADERS = Stream.of(
                    "forwarded",
                    "via",
                    "x-forwarded-for",
                    "x-forwarded-host",
                    "x-forwarded-port",
                    "x-forwarded-proto",
                    "x-forwarded-server",
                    "x-original-forwarded-for",
                    "x-real-ip",
                    "x-client-ip",
                    "x-cluster-client-ip",
                    "x-envoy-external-address",
                    "true-client-ip",
                    "cf-connecting-ip",
                    "fastly-client-ip")
            .map(AsciiString::cached)
            .toList();

    private static final AsciiString FETCH_SITE = AsciiString.cached("sec-fetch-site");

    /** The values of Host that resolve to loopback without DNS. */
    private static final Pattern LOOPBACK_HOST = Pattern.compile(
            "(([\\w.-]+\\.)?localhost\\.?|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

    /** Call this for each request, because a proxy sends many clients' requests over one connection. */
    public static HttpRequestSource of(ClientOrigin origin, HttpHeaders headers, TrustedProxies proxies) {
        InetAddress peer = origin.peer().getAddress();
        List<ForwardedHeader.Hop> hops =
                proxies.isHttpProxy(peer) ? proxies.header().hops(headers) : List.of();
        if (!hops.isEmpty()) {
            ForwardedHeader.Hop hop = nearestUntrusted(hops, proxies);
            InetAddress client = hop.address();
            return client == null || client.isLoopbackAddress()
                    ? new HttpRequestSource(peer, UNKNOWN, hop.isSecure())
                    : new HttpRequestSource(client, client, hop.isSecure());
        }
        boolean actsForAnother =
                peer.isLoopbackAddress() && (isProxied(headers) || isFromAnotherSite(headers) || mayBeRebound(headers));
        return new HttpRequestSource(peer, actsForAnother ? UNKNOWN : peer, origin.isSecure());
    }

    /** Each trusted proxy vouches for the hop before it, and for nothing further. */
    private static ForwardedHeader.Hop nearestUntrusted(List<ForwardedHeader.Hop> hops, TrustedProxies proxies) {
        for (int i = hops.size() - 1; i > 0; i--) {
            InetAddress address = hops.get(i).address();
            if (address == null || !proxies.isHttpProxy(address)) {
                return hops.get(i);
            }
        }
        return hops.get(0);
    }

    /** True if a browser reports that a page of another site made the request. */
    public static boolean isFromAnotherSite(HttpHeaders headers) {
        String site = headers.get(FETCH_SITE);
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        return origin != null && !origin.endsWith("://" + headers.get(HttpHeaderNames.HOST));
    }

    private static boolean isProxied(HttpHeaders headers) {
        for (AsciiString name : PROXY_HEADERS) {
            if (headers.contains(name)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Detects DNS rebinding: a site points its own name at 127.0.0.1, and the browser takes this server for that site.
     * Other programs run no site's scripts, so they may use any name for loopback.
     */
    private static boolean mayBeRebound(HttpHeaders headers) {
        return isFromBrowser(headers)
                && !LOOPBACK_HOST.matcher(headers.get(HttpHeaderNames.HOST, "")).matches();
    }

    /** A script can replace User-Agent in some browsers, but cannot remove Accept-Language. */
    private static boolean isFromBrowser(HttpHeaders headers) {
        return headers.contains(HttpHeaderNames.ACCEPT_LANGUAGE)
                || headers.contains(HttpHeaderNames.ORIGIN)
                || headers.get(HttpHeaderNames.USER_AGENT, "").startsWith("Mozilla/");
    }
}
