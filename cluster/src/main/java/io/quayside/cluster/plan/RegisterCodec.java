package io.quayside.cluster.plan;

import io.quayside.cluster.link.Address;
import io.quayside.core.ServerData;
import io.quayside.core.access.CatalogCodec;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The stored form of a register. */
public final class RegisterCodec {
    private RegisterCodec() {}

    public static byte[] write(Register register) {
        ServerData data = register.data();
        Encoder out = new Encoder()
                .number(register.version())
                .list(register.changes(), Encoder::uuid)
                .text(data.id())
                .bytes(data.secret());
        CatalogCodec.write(out, data.catalog());
        writeMap(out, data.documents(), Encoder::bytes);
        writeMap(
                out,
                register.members(),
                (to, address) -> to.text(address.host()).number(address.port()));
        writePlacement(out, register.own());
        writeMap(out, register.vhosts(), RegisterCodec::writePlacement);
        return out.toArray();
    }

    public static Register read(byte[] bytes) {
        Decoder in = new Decoder(bytes);
        return new Register(
                in.number(),
                in.list(Decoder::uuid),
                new ServerData(in.text(), in.bytes(), CatalogCodec.read(in), readMap(in, Decoder::bytes)),
                readMap(in, from -> new Address(from.text(), from.smallNumber())),
                readPlacement(in),
                readMap(in, RegisterCodec::readPlacement));
    }

    private static void writePlacement(Encoder out, Placement placement) {
        out.uuid(placement.group()).list(placement.nodes(), Encoder::text).text(placement.founder());
    }

    private static Placement readPlacement(Decoder in) {
        return new Placement(in.uuid(), in.list(Decoder::text), in.text());
    }

    private static <T> void writeMap(Encoder out, Map<String, T> map, BiConsumer<Encoder, T> value) {
        out.list(map.entrySet(), (to, entry) -> value.accept(to.text(entry.getKey()), entry.getValue()));
    }

    private static <T> Map<String, T> readMap(Decoder in, Function<Decoder, T> value) {
        Map<String, T> map = new TreeMap<>();
        for (long left = in.number(); left > 0; left--) {
            map.put(in.text(), value.apply(in));
        }
        return map;
    }
}
