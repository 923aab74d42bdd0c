package io.quayside.core.api;

import java.util.List;

/** What each queue on a message's route did with it, by the queues' names. */
public record PublishReport(
        List<String> taken, List<String> full, List<String> duplicate, boolean isDelayedByExchange) {}
