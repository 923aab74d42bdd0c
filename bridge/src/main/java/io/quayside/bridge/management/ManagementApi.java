package io.quayside.bridge.management;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A broker's management API, over HTTP or inside the server. Paths are relative to {@code /api}. Every failure becomes a
 * {@link ManagementException}.
 */
public interface ManagementApi {
    /** Where clients reach the management port. */
    String url();

    JsonNode get(String path);

    JsonNode post(String path, Object body);

    /** Returns true if the resource was created, and false if it existed. */
    boolean put(String path, Object body);

    void delete(String path);
}
