package io.quayside.core.vhost;

import java.util.function.BiConsumer;

/**
 * Says that a decision needs something from disk. It is thrown before the decision has had any effect, so that whoever
 * catches it can do the read and then try again.
 */
final class NotInMemory extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient BiConsumer<Reads, Runnable> read;

    NotInMemory(BiConsumer<Reads, Runnable> read) {
        super(null, null, false, false);
        this.read = read;
    }

    void read(Reads reads, Runnable then) {
        read.accept(reads, then);
    }
}
