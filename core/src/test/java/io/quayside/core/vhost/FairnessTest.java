package io.quayside.core.vhost;

import static io.quayside.core.vhost.Rig.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FairnessTest extends RigTest {
    private static final int FLOOD = 500;

    @BeforeEach
    void declare() {
        rig.fanOut("wide", numbers(0, 200).toArray(String[]::new));
        rig.declare("q");
    }

    private List<Rig.Answer<Placement>> flood(Route route) {
        Rig.Peer peer = rig.connect();
        Message message = rig.message(route, "m", true, 0, Message.NO_TTL);
        return Stream.generate(() -> peer.start(new Request.Publish(message, 0)))
                .limit(FLOOD)
                .toList();
    }

    private static long answered(List<Rig.Answer<Placement>> confirms) {
        return confirms.stream().filter(Rig.Answer::hasCome).count();
    }

    @Test
    void aPublishAndAGetDoNotWaitBehindAFloodFromOtherClients() {
        List<List<Rig.Answer<Placement>>> floods =
                Stream.generate(() -> flood(new Route("wide", ""))).limit(4).toList();
        Rig.Peer quiet = rig.connect();

        Rig.Answer<Placement> confirm = quiet.start(new Request.Publish(rig.persistent("q", "a"), 0));
        rig.runUntil(confirm::hasCome);
        Rig.Answer<Request.Fetched> get = quiet.start(new Request.Get("q", true));
        rig.runUntil(get::hasCome);

        assertThat(bodies(get.get().deliveries())).containsExactly("a");
        assertThat(floods).allSatisfy(confirms -> assertThat(answered(confirms)).isBetween(1L, FLOOD / 10L));
    }

    @Test
    void busyClientsShareTheWriterByTheWorkThatTheyCauseAndNotByTheirRequests() {
        List<Rig.Answer<Placement>> wide = flood(new Route("wide", ""));
        List<Rig.Answer<Placement>> narrow = flood(Route.toQueue("q"));

        rig.runUntil(() -> answered(narrow) == FLOOD);

        assertThat(answered(wide)).isLessThan(FLOOD / 10);
    }
}
