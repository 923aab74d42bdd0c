package io.quayside.core.message;

/** Where a message was sent. The exchange with the empty name routes to the queue that the key names. */
public record Route(String exchange, String key) {
    public static Route toQueue(String queue) {
        return new Route("", queue);
    }
}
