package io.quayside.admin.api.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.rpc.WireCodec;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** These bytes are part of the protocol between nodes. A change to them needs a new version of it. */
class MigrationRunProtocolTest {
    private final WireCodec codec = new WireCodec(MigrationRunProtocol.SCHEMA);

    @Test
    void theBytesOfTheCallsAndOfARunNeverChange() {
        MigrationRun run = new MigrationRun(
                "i",
                "n",
                MigrationStep.ABORT,
                "u",
                "s",
                1,
                new MigrationRun.Outcome(MigrationRun.State.STOPPED, 2, 3, "e", "r"));
        byte[] ofRun = codec.encode(MigrationRun.class, run);

        assertThat(codec.decode(MigrationRun.class, ofRun)).isEqualTo(run);
        assertThat(List.of(
                        codec.encode(RpcRequest.class, new MigrationRunner.ReadLatestRun("i")),
                        codec.encode(RpcRequest.class, new MigrationRunner.StopRun("i")),
                        ofRun))
                .map(HexFormat.of()::formatHex)
                .containsExactly(
                        "b2040501690000",
                        "b6040501690000",
                        "05016909016e0c04110175150173" + "18011e040408020c03110165150172" + "0000");
    }
}
