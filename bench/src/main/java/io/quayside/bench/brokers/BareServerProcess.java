package io.quayside.bench.brokers;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server of this module that listens on one port. It has a process of its own, so that its CPU can be measured. */
final class BareServerProcess extends BrokerProcess {
    private final int port = LoopbackPorts.freePorts(1)[0];

    /** The server's arguments are its port, and then these. It runs in a directory of its own. */
    BareServerProcess(Class<?> server, Object... arguments) throws IOException {
        // The jar comes first, for the same Netty and the same native transport.
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(LaunchedQuayside.JAR + File.pathSeparator + System.getProperty("java.class.path"))
                .map(place -> Path.of(place).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dio.netty.leakDetection.level=disabled",
                "--class-path",
                classPath,
                server.getName(),
                Integer.toString(port)));
        Stream.of(arguments).map(Object::toString).forEach(command::add);
        launch(new ProcessBuilder(command).directory(home.toFile()), port);
    }

    @Override
    public Endpoints endpoints() {
        return new Endpoints(port, port, 0);
    }
}
