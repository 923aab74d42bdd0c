package io.quayside.core.access;

/** What one user may do in one vhost, at the moment of asking. */
interface Rights {
    boolean isAdministrator();

    boolean mayUseVhost();

    boolean may(Access access, String name);

    boolean mayUseTopic(Access access, String exchange, String key);
}
