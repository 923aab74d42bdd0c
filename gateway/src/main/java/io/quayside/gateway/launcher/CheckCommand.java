package io.quayside.gateway.launcher;

import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.core.DataDirectoryCheck;
import io.quayside.core.disk.Encryption;
import io.quayside.gateway.config.EncryptionOptions;
import io.quayside.mapping.MessageMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description =
                "Look for damage in a stopped server's data directory, and list what it has cost. Exits with 1 if there is any.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "It is not changed.")
    private Path directory = Path.of("");

    @Option(
            names = "--salvage",
            paramLabel = "NEW",
            description =
                    "Copy all that is sound to this directory, which must not exist. 'serve --data-dir NEW' opens it.")
    private @Nullable Path salvage;

    @Mixin
    private final EncryptionOptions encryption = new EncryptionOptions();

    private long findings;

    @Override
    public Integer call() throws IOException {
        if (salvage != null && Files.exists(salvage)) {
            throw new CommandFailure(CommandFailure.Kind.REFUSED, salvage + " exists already");
        }
        new DataDirectoryCheck(
                        directory,
                        keys(),
                        MessageMapper.READER,
                        place -> report("Damage: " + place),
                        loss -> report("Loss: " + loss))
                .run(salvage);
        if (findings == 0) {
            System.out.println("No damage");
        }
        if (salvage != null) {
            System.out.println("The rest is in " + CommandOutput.escapeLine(salvage.toString())
                    + (findings == 0
                            ? ""
                            : ". Messages that were settled in a damaged place are back in their queues"));
        }
        return findings == 0 ? 0 : 1;
    }

    private Encryption keys() {
        try {
            return encryption.settings(false);
        } catch (IllegalArgumentException e) {
            throw new CommandFailure(CommandFailure.Kind.USAGE, String.valueOf(e.getMessage()));
        }
    }

    private void report(String finding) {
        findings++;
        System.out.println(CommandOutput.escapeLine(finding));
    }
}
