package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A file system of a fixed size, in a mount namespace that ends with it. */
final class SmallDisk implements AutoCloseable {
    final Path mountPoint;

    private final Process holder;

    SmallDisk(Path mountPoint, int mebibytes) throws IOException {
        Prerequisite.require(
                Files.isExecutable(Path.of("/usr/bin/unshare")), "A disk that can fill needs Linux's unshare");
        this.mountPoint = mountPoint;
        holder = new ProcessBuilder(
                        "unshare",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o size=" + mebibytes + "m small \"$0\" && echo mounted && exec cat",
                        mountPoint.toString())
                .redirectErrorStream(true)
                .start();
        String outcome = holder.inputReader(UTF_8).readLine();
        Prerequisite.require("mounted".equals(outcome), "A disk that can fill needs user namespaces: " + outcome);
    }

    /** Has the command run where the disk is mounted. */
    ProcessBuilder inside(ProcessBuilder command) {
        command.command()
                .addAll(
                        0,
                        List.of("nsenter", "--target=" + holder.pid(), "--user", "--mount", "--preserve-credentials"));
        return command;
    }

    /** A file on the disk, as this process reaches it. */
    Path file(String name) {
        return Path.of("/proc/" + holder.pid() + "/root" + mountPoint.resolve(name));
    }

    /** Takes every free byte, as another program's log would. */
    void fill() {
        assertThatThrownBy(() -> {
                    try (OutputStream out = Files.newOutputStream(
                            file("filler"), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                        byte[] chunk = new byte[1 << 20];
                        while (true) {
                            out.write(chunk);
                        }
                    }
                })
                .isExactlyInstanceOf(IOException.class);
    }

    void free() throws IOException {
        Files.delete(file("filler"));
    }

    @Override
    public void close() {
        holder.destroyForcibly().onExit().join();
    }
}
