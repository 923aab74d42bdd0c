package io.quayside.core.report;

import io.quayside.core.topology.StreamRetention;

/**
 * What a stream or an archive holds.
 *
 * @param bytes the whole size of the messages, which is what retention counts
 * @param firstAt when the oldest message arrived, or 0 if there is none
 */
public record StreamReport(
        long firstOffset,
        long nextOffset,
        long messages,
        long bytes,
        long firstAt,
        long lastAt,
        StreamRetention retention) {}
