package io.quayside.admin.http;

import io.quayside.core.access.User;
import java.util.Locale;

/** The role that a route requires of its caller. Roles follow RabbitMQ's user tags. */
public enum ApiRole {
    ANYONE,
    /** Anyone, with a small body that holds a step of their login. */
    LOGGING_IN,
    /** A monitoring user, or any local request. */
    SCRAPER,
    /** Any user, whatever their tags. */
    AUTHENTICATED,
    MANAGEMENT,
    POLICYMAKER,
    MONITORING,
    ADMINISTRATOR;

    public void require(User user) {
        boolean has = switch (this) {
            case ANYONE, LOGGING_IN, AUTHENTICATED -> true;
            case MANAGEMENT -> user.isManager();
            case POLICYMAKER -> user.isPolicymaker();
            case MONITORING, SCRAPER -> user.isMonitor();
            case ADMINISTRATOR -> user.isAdministrator();
        };
        if (!has) {
            ApiRole lacking = user.isManager() ? this : MANAGEMENT;
            throw ApiException.notAuthorised("Not "
                    + (lacking == MONITORING || lacking == SCRAPER
                            ? "monitor"
                            : lacking.name().toLowerCase(Locale.ROOT))
                    + " user");
        }
    }
}
