package io.quayside.mapping.amqp10;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Properties;

/** Changes a producer's sections by copying their other bytes: Proton-J cannot encode all that it can decode. */
final class Amendments {
    private static final int ANNOTATIONS_DESCRIPTOR = 0x72;
    private static final int PROPERTIES_DESCRIPTOR = 0x73;
    private static final int ABSOLUTE_EXPIRY_FIELD = 8;

    private Amendments() {}

    /** @param head an annotations section, or nothing */
    static byte[] withAnnotations(byte[] head, Map<Symbol, Object> changes) {
        List<Encoded> items = new ArrayList<>();
        for (SectionCodec.Located section : SectionCodec.locate(head)) {
            List<Encoded> original = section.value().items();
            for (int key = 0; key + 1 < original.size(); key += 2) {
                if (!(SectionCodec.decode(original.get(key)) instanceof Symbol name && changes.containsKey(name))) {
                    items.addAll(original.subList(key, key + 2));
                }
            }
        }
        changes.forEach((name, value) -> items.addAll(List.of(Encoded.of(name), Encoded.of(value))));
        return Encoded.section(ANNOTATIONS_DESCRIPTOR, Encoded.Kind.MAP, items);
    }

    /** A dead letter that kept its expiry time would be thrown away by the client that came to read it. */
    static List<byte[]> withoutExpiry(byte[] bareMessage) {
        for (SectionCodec.Located section : SectionCodec.locate(bareMessage)) {
            if (section.decoded() instanceof Properties properties && properties.getAbsoluteExpiryTime() != null) {
                List<Encoded> fields = section.value().items();
                fields.set(ABSOLUTE_EXPIRY_FIELD, Encoded.NULL);
                return List.of(
                        Encoded.section(PROPERTIES_DESCRIPTOR, Encoded.Kind.LIST, fields),
                        Arrays.copyOfRange(bareMessage, section.end(), bareMessage.length));
            }
        }
        return List.of(bareMessage);
    }
}
