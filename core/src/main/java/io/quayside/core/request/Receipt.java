package io.quayside.core.request;

/** Names one lease. A later lease of the same message has another token. */
public record Receipt(long queueId, long messageId, long token) {}
