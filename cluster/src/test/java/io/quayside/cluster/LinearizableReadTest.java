package io.quayside.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.cluster.raft.LogFiles;
import io.quayside.core.access.Principal;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinearizableReadTest {
    private static final Request.Get POLL = new Request.Get("q", false);

    @Test
    void readsWriteNothingToTheLogAndAreNotAnsweredWithoutAQuorum(@TempDir Path root) throws Exception {
        try (ThreeNodes nodes = new ThreeNodes(root, "v");
                BlockingSession session = new BlockingSession(nodes.broker("a").requireVhost("v"), Principal.SERVER)) {
            nodes.publish("a", "v", List.of());
            // The first basic.get of a queue records that its deliveries are not tracked.
            session.ask(POLL);
            Path group = nodes.copy("a", "groups", "v");
            long before = LogFiles.lastIndex(group);

            for (int round = 0; round < 20; round++) {
                assertThat(session.ask(POLL).deliveries()).isEmpty();
                assertThat(session.ask(new Request.Receive("q", 1, 1000, 2, 1000, ""))
                                .deliveries())
                        .isEmpty();
                session.ask(new Request.Browse("q", null, BrowsePosition.START, 1));
            }
            assertThat(LogFiles.lastIndex(group)).isEqualTo(before);

            nodes.stop("b");
            assertThat(session.ask(POLL).deliveries()).isEmpty();
            nodes.stop("c");
            assertThatThrownBy(() -> session.ask(POLL)).isInstanceOf(IOException.class);
        }
    }
}
