package io.quayside.core.disk;

import java.io.IOException;

/** Work with files. */
@FunctionalInterface
public interface Job {
    void run() throws IOException;
}
