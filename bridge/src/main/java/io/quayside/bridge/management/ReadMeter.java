package io.quayside.bridge.management;

/** Lets a server that runs a migration's step bound the step's memory, and end the step. Thread-safe. */
public interface ReadMeter {
    /** For a command, which has a process of its own. */
    ReadMeter UNLIMITED = bytes -> {};

    /**
     * Is called while a broker's answer arrives.
     *
     * @param bytes how much of that answer has arrived in all
     * @throws ManagementException if the step must not go on
     */
    void onRead(long bytes);
}
