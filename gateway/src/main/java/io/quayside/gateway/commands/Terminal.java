package io.quayside.gateway.commands;

import static java.util.Objects.requireNonNullElse;

import java.io.Console;
import java.util.Optional;

/** The person at the keyboard, if the command is not in a pipe. */
final class Terminal {
    private Terminal() {}

    static Optional<Console> find() {
        // Java 22 to 24 would otherwise give a console to a pipe too.
        System.setProperty("jdk.console", "java.base");
        return Optional.ofNullable(System.console());
    }

    /** Nothing if there is nobody to ask. */
    static Optional<String> askForPassword(String prompt) {
        return find().map(console -> new String(requireNonNullElse(console.readPassword("%s: ", prompt), new char[0])));
    }
}
