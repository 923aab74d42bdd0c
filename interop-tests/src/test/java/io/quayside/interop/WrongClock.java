package io.quayside.interop;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** The wall clock of one node's process, which a test can make jump. */
record WrongClock(Path file) {
    private static final Path LIBRARY = Path.of("target", "wrong-clock.so").toAbsolutePath();

    static boolean build() throws Exception {
        return System.getProperty("os.name").equals("Linux")
                && new ProcessBuilder(
                                        "sh",
                                        "-c",
                                        "cc -shared -fPIC -o target/wrong-clock.so src/test/c/wrong-clock.c -ldl")
                                .start()
                                .waitFor()
                        == 0;
    }

    /** From the node's next start. */
    static WrongClock of(TestCluster.Node node, Path directory) throws IOException {
        WrongClock clock = new WrongClock(Files.write(directory.resolve(node.name + ".clock"), new byte[Long.BYTES]));
        node.environment.putAll(Map.of("LD_PRELOAD", LIBRARY.toString(), "WRONG_CLOCK", clock.file.toString()));
        return clock;
    }

    void setOffBy(long seconds) throws IOException {
        Files.write(
                file,
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(seconds)
                        .array(),
                StandardOpenOption.WRITE);
    }
}
