package io.quayside.mapping.amqp10;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Edits a producer's sections by copying the unchanged bytes, because Proton-J cannot encode all that it can decode.
 */
final class SectionEditor {
    private static final int DELIVERY_ANNOTATIONS_DESCRIPTOR = 0x71;
    private static final int ANNOTATIONS_DESCRIPTOR = 0x72;

    private static final int APPLICATION_PROPERTIES_DESCRIPTOR = 0x74;
    private static final int FOOTER_DESCRIPTOR = 0x78;
    private static final int USER_ID_FIELD = 1;

    private SectionEditor() {}

    /** @param head a message-annotations section, or an empty array */
    static byte[] withAnnotations(byte[] head, Map<Symbol, Object> changes) {
        List<EncodedValue> items = new ArrayList<>();
        for (SectionCodec.LocatedSection section : SectionCodec.locate(head)) {
            items.addAll(entriesBut(section, key -> key instanceof Symbol name && changes.containsKey(name)));
        }
        changes.forEach((name, value) -> items.addAll(List.of(EncodedValue.of(name), EncodedValue.of(value))));
        return EncodedValue.section(ANNOTATIONS_DESCRIPTOR, EncodedValue.Kind.MAP, items);
    }

    /**
     * Renames each annotation whose key is a number. AMQP allows such keys, but Proton-J and ProtonJ2 fail on them, and so
     * would most consumers. Returns the same array if the message has none.
     */
    static byte[] withSymbolsAsKeys(byte[] message) {
        byte[] edited = message;
        // Only sections in their proper order are edited, since any other message is refused anyway.
        int lastEdited = 0;
        for (int start = 0;
                start + 3 < edited.length;
                start = EncodedValue.at(edited, start).end()) {
            int descriptor =
                    edited[start] == 0 && edited[start + 1] == EncodedValue.SMALL_ULONG ? edited[start + 2] : 0;
            if (descriptor > lastEdited
                    && (descriptor == DELIVERY_ANNOTATIONS_DESCRIPTOR
                            || descriptor == ANNOTATIONS_DESCRIPTOR
                            || descriptor == FOOTER_DESCRIPTOR)) {
                lastEdited = descriptor;
                EncodedValue map = EncodedValue.at(edited, start + 3);
                List<EncodedValue> items = map.kind() == EncodedValue.Kind.MAP ? map.items() : List.of();
                if (renameNumericKeys(items)) {
                    edited = replacing(
                            edited, start, map.end(), EncodedValue.section(descriptor, EncodedValue.Kind.MAP, items));
                }
            }
        }
        return edited;
    }

    /** Returns true if there was such a key. */
    private static boolean renameNumericKeys(List<EncodedValue> items) {
        boolean found = false;
        for (int key = 0; key < items.size(); key += 2) {
            if (items.get(key).kind() == EncodedValue.Kind.ULONG) {
                items.set(
                        key,
                        EncodedValue.of(
                                Symbol.valueOf(Amqp10Names.NUMERIC_KEY_PREFIX + SectionCodec.decode(items.get(key)))));
                found = true;
            }
        }
        return found;
    }

    static byte[] withoutApplicationProperties(byte[] bareMessage, Set<String> names) {
        for (SectionCodec.LocatedSection section : SectionCodec.locate(bareMessage)) {
            if (section.decoded() instanceof ApplicationProperties stated
                    && stated.getValue() != null
                    && names.stream().anyMatch(stated.getValue()::containsKey)) {
                List<EncodedValue> items =
                        entriesBut(section, key -> key instanceof String name && names.contains(name));
                return replacing(
                        bareMessage,
                        section,
                        EncodedValue.section(APPLICATION_PROPERTIES_DESCRIPTOR, EncodedValue.Kind.MAP, items));
            }
        }
        return bareMessage;
    }

    /**
     * Removes the absolute expiry time once the time to live no longer applies. A JMS client would discard the message.
     */
    static byte[] withoutExpiry(byte[] bareMessage) {
        return SectionScan.mayExpire(bareMessage)
                ? withoutProperty(
                        bareMessage,
                        SectionScan.ABSOLUTE_EXPIRY_FIELD,
                        properties -> Amqp10Sections.expiresAt(properties) > 0)
                : bareMessage;
    }

    static byte[] withoutUserId(byte[] bareMessage) {
        return withoutProperty(bareMessage, USER_ID_FIELD, properties -> properties.getUserId() != null);
    }

    private static byte[] withoutProperty(byte[] bareMessage, int field, Predicate<Properties> isSet) {
        for (SectionCodec.LocatedSection section : SectionCodec.locate(bareMessage)) {
            if (section.decoded() instanceof Properties properties && isSet.test(properties)) {
                List<EncodedValue> fields = section.value().items();
                fields.set(field, EncodedValue.NULL);
                return replacing(
                        bareMessage,
                        section,
                        EncodedValue.section(SectionScan.PROPERTIES_DESCRIPTOR, EncodedValue.Kind.LIST, fields));
            }
        }
        return bareMessage;
    }

    /** Returns a map's alternating keys and values, without the dropped entries. */
    private static List<EncodedValue> entriesBut(
            SectionCodec.LocatedSection section, Predicate<@Nullable Object> isDropped) {
        List<EncodedValue> original = section.value().items();
        List<EncodedValue> kept = new ArrayList<>();
        for (int key = 0; key + 1 < original.size(); key += 2) {
            if (!isDropped.test(SectionCodec.decode(original.get(key)))) {
                kept.addAll(original.subList(key, key + 2));
            }
        }
        return kept;
    }

    private static byte[] replacing(byte[] message, SectionCodec.LocatedSection section, byte[] replacement) {
        return replacing(message, section.start(), section.end(), replacement);
    }

    private static byte[] replacing(byte[] message, int start, int end, byte[] replacement) {
        return ByteBuffer.allocate(start + replacement.length + message.length - end)
                .put(message, 0, start)
                .put(replacement)
                .put(message, end, message.length - end)
                .array();
    }
}
