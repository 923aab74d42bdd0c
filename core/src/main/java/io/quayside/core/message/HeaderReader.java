package io.quayside.core.message;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the core sees a message's headers without knowing its protocol. */
public interface HeaderReader {
    /** The standard properties that an exchange can route by. */
    enum Property {
        CORRELATION_ID,
        MESSAGE_ID,
        TIMESTAMP
    }

    Map<String, Value> headers(Message message);

    @Nullable
    Value property(Message message, Property property);
}
