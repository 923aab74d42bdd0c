package io.quayside.gateway.commands;

import java.util.List;
import java.util.concurrent.Callable;

public final class Commands {
    private Commands() {}

    /** In the order of the help. */
    public static List<Callable<Integer>> all() {
        return List.of(
                new StatusCommand(),
                new MemoryCommand(),
                new QueuesCommand(),
                new ExchangesCommand(),
                new BindingsCommand(),
                new PoliciesCommand(),
                new VhostsCommand(),
                new UsersCommand(),
                new KeysCommand(),
                new DefinitionsCommand(),
                new SendCommand(),
                new ReceiveCommand(),
                new PeekCommand(),
                new PurgeCommand(),
                new RedriveCommand(),
                new TraceCommand(),
                new BackupCommand(),
                new CheckCommand(),
                new ClusterCommand(),
                new BridgesCommand(),
                new MigrateCommand());
    }
}
