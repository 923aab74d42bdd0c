package io.quayside.core.access;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks credentials, for every door. */
public final class Gatekeeper {
    private final Map<String, User> byName = new HashMap<>();
    private final Map<String, Signer> byKeyId = new HashMap<>();
    private final boolean acceptsAnything;

    /** The owner of an access key, and the secret that their signatures must have been made with. */
    public record Signer(User user, User.AccessKey key) {}

    /** @param acceptsAnything whether whatever is offered, from anywhere, stands for the guest */
    public Gatekeeper(List<User> users, boolean acceptsAnything) {
        this.acceptsAnything = acceptsAnything;
        for (User user : users) {
            byName.put(user.name(), user);
            user.keys().forEach(key -> byKeyId.put(key.id(), new Signer(user, key)));
        }
    }

    /** Who a client is without any credentials being checked: nobody, unless anything is accepted. */
    public Optional<User> unchecked() {
        return acceptsAnything ? Optional.ofNullable(byName.get(User.GUEST)) : Optional.empty();
    }

    public Optional<User> logIn(String name, String password, InetAddress from) {
        return unchecked()
                .or(() -> Optional.ofNullable(byName.get(name))
                        .filter(user -> user.password().matches(password) && user.mayConnectFrom(from)));
    }

    public Optional<Signer> signer(String keyId, InetAddress from) {
        return Optional.ofNullable(byKeyId.get(keyId))
                .filter(signer -> signer.user().mayConnectFrom(from));
    }

    /** Whether a message that {@code user} sends may name {@code claimed} as its sender. */
    public boolean mayClaim(User user, String claimed) {
        return acceptsAnything || user.name().equals(claimed);
    }
}
