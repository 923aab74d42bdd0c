package io.quayside.core.topology;

/**
 * A queue or an exchange as a directory shows it.
 *
 * @param <D> the kind of its definition
 */
public record Listing<D>(Resource resource, D definition, Guise guise, Profile profile) {
    /** Its own name. */
    public String name() {
        return resource.name();
    }
}
