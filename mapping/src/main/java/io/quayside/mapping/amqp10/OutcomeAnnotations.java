package io.quayside.mapping.amqp10;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Value;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.content.MalformedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.Symbol;

/** The annotations of a {@code modified} outcome. */
public final class OutcomeAnnotations {
    private OutcomeAnnotations() {}

    /**
     * The annotations that are added to the message, each still in AMQP's encoding, so that an AMQP 1.0 consumer gets the
     * same types. Those that only instruct the server are left out, and so are keys that AMQP reserves.
     *
     * @throws MalformedException if a value could not be delivered in every protocol
     */
    public static Map<String, Value> toKeep(Map<?, ?> annotations, Set<Symbol> instructions) {
        Map<String, Value> kept = new LinkedHashMap<>();
        annotations.forEach((key, value) -> {
            if (key instanceof Symbol name && isKept(name, instructions) && value != null) {
                kept.put(name.toString(), encode(name, value));
            }
        });
        asHeaders(kept);
        return kept;
    }

    private static boolean isKept(Symbol name, Set<Symbol> instructions) {
        return name.toString().startsWith("x-")
                && name.length() <= Resource.MAX_NAME_BYTES
                && !instructions.contains(name)
                && !Amqp10Names.OWN_ANNOTATIONS.contains(name.toString());
    }

    private static Value encode(Symbol name, Object value) {
        try {
            return new Value.Binary(SectionCodec.encode(List.of(value)));
        } catch (RuntimeException e) {
            // Proton-J cannot encode all that it can decode, and says so with many kinds of exception.
            throw new MalformedException("the value of '" + name + "' has a type that is not supported");
        }
    }

    /** @param kept from {@link #toKeep}, and the plain values that the server itself adds, such as a stream's offset */
    public static Map<String, Value> asHeaders(Map<String, Value> kept) {
        Map<String, Value> headers = new LinkedHashMap<>();
        kept.forEach((name, value) -> headers.put(
                name, value instanceof Value.Binary ? Amqp10Values.from(SectionCodec.decode(encoded(value))) : value));
        return headers;
    }

    static EncodedValue encoded(Value kept) {
        return EncodedValue.at(
                kept instanceof Value.Binary binary
                        ? binary.value()
                        : SectionCodec.encode(List.of(requireNonNull(Amqp10Values.toObject(kept)))),
                0);
    }
}
