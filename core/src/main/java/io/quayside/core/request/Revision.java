package io.quayside.core.request;

import io.quayside.core.topology.Profile;

/** A change of profile. It is made only if {@code from} is still current, so that two cannot undo each other. */
public record Revision(Profile from, Profile to) {
    public boolean changesAccess() {
        return !from.accessPolicy().equals(to.accessPolicy());
    }
}
