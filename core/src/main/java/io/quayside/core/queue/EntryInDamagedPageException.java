package io.quayside.core.queue;

/** A fact names an entry that cannot be found, in a queue with a page that cannot be read. */
public final class EntryInDamagedPageException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    EntryInDamagedPageException(String what) {
        super(what);
    }
}
