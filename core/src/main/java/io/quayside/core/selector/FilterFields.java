package io.quayside.core.selector;

import java.util.Set;

/** The names under which a {@link SqlFilter} and a {@link FieldCondition} look up the parts of a message. */
public final class FilterFields {
    public static final String PRIORITY = "header.priority";

    /** The standard properties, as SQL spells them. */
    static final Set<String> PROPERTIES = Set.of(
            "message_id",
            "user_id",
            "to",
            "subject",
            "reply_to",
            "correlation_id",
            "content_type",
            "content_encoding",
            "absolute_expiry_time",
            "creation_time",
            "group_id",
            "group_sequence",
            "reply_to_group_id");

    /** The present, in milliseconds. */
    static final String NOW = "now";

    private FilterFields() {}

    public static String property(String name) {
        return "properties." + name;
    }

    public static String applicationProperty(String name) {
        return "application_properties." + name;
    }
}
