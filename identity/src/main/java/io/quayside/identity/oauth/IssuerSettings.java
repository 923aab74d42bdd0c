package io.quayside.identity.oauth;

import java.net.URI;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * Where an OpenID Connect issuer is.
 *
 * @param trust decides which certificates the issuer may show
 */
public record IssuerSettings(URI url, SSLContext trust) {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    /** @throws IllegalArgumentException if the URL is not safe to trust */
    public IssuerSettings {
        requireSafe(url);
    }

    /** Over plain HTTP, anyone on the way could swap the issuer's keys for their own. */
    static URI requireSafe(URI url) {
        if (url.getHost() == null || url.getUserInfo() != null) {
            throw new IllegalArgumentException("an issuer's URL must be like https://login.example.com/realms/main");
        } else if (!"https".equals(url.getScheme())
                && !("http".equals(url.getScheme())
                        && LOOPBACK.matcher(url.getHost()).matches())) {
            throw new IllegalArgumentException(url + " must be https, since it is not on loopback");
        }
        return url;
    }

    /** People copy an issuer's URL with or without its last slash, and often with the path of its discovery document. */
    public static String canonical(String url) {
        return url.replaceFirst("(/\\.well-known/openid-configuration)?/?$", "");
    }

    public String name() {
        return canonical(url.toString());
    }
}
