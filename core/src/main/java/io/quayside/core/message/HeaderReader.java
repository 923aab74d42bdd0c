package io.quayside.core.message;

import java.util.Map;

/** How the core sees a message's headers without knowing its protocol. */
@FunctionalInterface
public interface HeaderReader {
    Map<String, Value> headers(Message message);
}
