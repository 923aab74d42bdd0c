package io.quayside.cluster.raft;

/** A place in a group's log. */
public record Mark(long term, long index) {}
