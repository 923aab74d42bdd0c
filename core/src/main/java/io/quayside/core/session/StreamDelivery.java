package io.quayside.core.session;

/** What it takes to deliver a stream's message to the same consumer again. */
public record StreamDelivery(PushConsumer consumer, long offset, int failures) {}
