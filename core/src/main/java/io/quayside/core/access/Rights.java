package io.quayside.core.access;

import java.util.Optional;

/** What one user may do in one vhost, at the moment of asking. */
interface Rights {
    boolean isAdministrator();

    boolean mayUseVhost();

    /** What a refusal of the vhost adds to RabbitMQ's words, or else empty. */
    default Optional<String> whyNoVhost() {
        return Optional.empty();
    }

    boolean may(Access access, String name);

    /** False if no name is granted at all. */
    boolean hasAny(Access access);

    boolean mayUseTopic(Access access, String exchange, String key);
}
