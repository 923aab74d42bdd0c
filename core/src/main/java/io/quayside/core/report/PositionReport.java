package io.quayside.core.report;

/**
 * How far a queue has read its stream.
 *
 * @param nextOffset of the first message that has not entered the queue
 * @param lag how many messages of the stream have not entered the queue
 */
public record PositionReport(String stream, long nextOffset, long lag) {}
