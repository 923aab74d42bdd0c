package io.quayside.core.topology;

import java.util.List;

/** What an operator has written on a vhost. It has no effect. */
public record Label(String description, List<String> tags) {
    public static final Label NONE = new Label("", List.of());
}
