package io.quayside.core.report;

import java.util.List;

public record ConnectionReport(
        String vhost,
        String user,
        ConnectionInfo info,
        String clientId,
        boolean hasPublished,
        List<Channel> channels,
        List<Consumer> consumers) {
    /** @param unconfirmed the confirms, and any other replies, that wait for the disk */
    public record Channel(
            ChannelMode mode,
            int sharedPrefetch,
            int consumers,
            int leases,
            int staged,
            int unconfirmed,
            EventCounts counts) {}

    /** @param channel 0 if the protocol has no channels */
    public record Consumer(
            String queue,
            String tag,
            int channel,
            boolean acknowledges,
            boolean exclusive,
            boolean active,
            boolean singleActive,
            int prefetch,
            long priority,
            String selector,
            long timeoutMillis,
            int leases) {}
}
