package io.quayside.core.report;

/** What an AMQP 0-9-1 channel has asked for. */
public record ChannelMode(int number, int prefetch, boolean confirms, boolean transactional) {}
