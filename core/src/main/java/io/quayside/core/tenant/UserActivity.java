package io.quayside.core.tenant;

/**
 * What one user does on one node, as that node tells the others.
 *
 * @param limitedMessages how many messages the user has published under a rate limit. It only rises while the node runs
 */
public record UserActivity(int connections, int channels, long limitedMessages) {}
