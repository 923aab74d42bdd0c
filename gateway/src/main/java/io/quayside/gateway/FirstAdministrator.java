package io.quayside.gateway;

import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.Permission;
import io.quayside.core.access.User;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Someone who can manage a new server from another machine, as the guest cannot. */
public record FirstAdministrator(String name, String password) {
    private static final Logger LOG = LoggerFactory.getLogger(FirstAdministrator.class);

    public FirstAdministrator {
        if (name.equals(User.GUEST)) {
            throw new IllegalArgumentException(
                    "the first administrator cannot be guest, who logs in only from loopback");
        }
    }

    /** Only once, or a restart would undo a change of password. */
    boolean isNeededIn(Catalog catalog) {
        boolean needed = catalog.users().values().stream()
                .noneMatch(user -> user.isAdministrator() && !user.name().equals(User.GUEST));
        if (!needed) {
            LOG.info("admin-user and admin-password are not applied: the server has an administrator already");
        }
        return needed;
    }

    void addTo(Broker broker) throws IOException {
        User user = new User(name, PasswordHash.of(password), List.of("administrator"), List.of());
        broker.change(catalog -> catalog.with(
                List.of(),
                List.of(user),
                catalog.accounts().keySet().stream()
                        .map(vhost -> Permission.everything(name, vhost))
                        .toList()));
        LOG.info("Made the administrator '{}'", name);
    }

    @Override
    public String toString() {
        return name;
    }
}
