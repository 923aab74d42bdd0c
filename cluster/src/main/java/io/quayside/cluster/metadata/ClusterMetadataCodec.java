package io.quayside.cluster.metadata;

import io.quayside.cluster.link.NodeAddress;
import io.quayside.core.ServerData;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.CatalogCodec;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The stored form of {@link ClusterMetadata}. */
public final class ClusterMetadataCodec {
    private ClusterMetadataCodec() {}

    public static byte[] write(ClusterMetadata metadata) {
        ServerData data = metadata.data();
        Encoder out = new Encoder()
                .number(metadata.version())
                .list(metadata.recentChangeIds(), Encoder::uuid)
                .text(data.id())
                .bytes(data.secret());
        CatalogCodec.write(out, data.catalog());
        writeMap(out, data.documents(), Encoder::bytes);
        writeMap(
                out,
                metadata.members(),
                (to, address) -> to.text(address.host()).number(address.port()));
        writePlacement(out, metadata.metadataGroup());
        writeMap(out, metadata.vhosts(), ClusterMetadataCodec::writePlacement);
        List<String> pinned = metadata.vhosts().entrySet().stream()
                .filter(vhost -> vhost.getValue().isPinned())
                .map(Map.Entry::getKey)
                .toList();
        return CatalogCodec.writeAdditions(out, data.catalog())
                .list(pinned, Encoder::text)
                .toArray();
    }

    public static ClusterMetadata read(byte[] bytes) {
        Decoder in = new Decoder(bytes);
        long version = in.number();
        List<UUID> recentChangeIds = in.list(Decoder::uuid);
        ServerData data = new ServerData(in.text(), in.bytes(), CatalogCodec.read(in), readMap(in, Decoder::bytes));
        Map<String, NodeAddress> members = readMap(in, from -> new NodeAddress(from.text(), from.smallNumber()));
        GroupPlacement metadataGroup = readPlacement(in);
        Map<String, GroupPlacement> vhosts = readMap(in, ClusterMetadataCodec::readPlacement);
        Catalog catalog = CatalogCodec.readAdditions(in, data.catalog());
        // Format 3 ends before the pins.
        if (in.hasMore()) {
            in.list(Decoder::text)
                    .forEach(vhost -> vhosts.computeIfPresent(vhost, (name, placement) -> placement.pinned()));
        }
        return new ClusterMetadata(version, recentChangeIds, data.with(catalog), members, metadataGroup, vhosts);
    }

    private static void writePlacement(Encoder out, GroupPlacement placement) {
        out.uuid(placement.group()).list(placement.nodes(), Encoder::text).text(placement.bootstrapDisk());
    }

    private static GroupPlacement readPlacement(Decoder in) {
        return new GroupPlacement(in.uuid(), in.list(Decoder::text), in.text());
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
