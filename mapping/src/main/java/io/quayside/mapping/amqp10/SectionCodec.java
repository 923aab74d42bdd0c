package io.quayside.mapping.amqp10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.mapping.content.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.qpid.proton.amqp.messaging.AmqpSequence;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Section;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.DroppingWritableBuffer;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.codec.TypeConstructor;
import org.jspecify.annotations.Nullable;

/** Proton-J's codec, applied to the sections of a message. A body is never decoded. */
final class SectionCodec {
    /** Proton-J's codec is expensive to create and is not thread-safe. */
    private static final ThreadLocal<SectionCodec> OF_THREAD = ThreadLocal.withInitial(SectionCodec::new);

    private static final Set<Class<?>> BODY_TYPES = Set.of(Data.class, AmqpValue.class, AmqpSequence.class);

    private final DecoderImpl decoder = new CodePointDecoder();
    private final EncoderImpl encoder = new EncoderImpl(decoder);

    /**
     * One section of a message, and its position.
     *
     * @param decoded null for a body section
     */
    record LocatedSection(Class<?> type, @Nullable Section decoded, int start, EncodedValue value) {
        int end() {
            return value.end();
        }
    }

    private SectionCodec() {
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
    }

    static List<LocatedSection> locate(byte[] message) {
        return reading(ByteBuffer.wrap(message), (decoder, in) -> {
            int start = in.position();
            if (in.get() != 0) {
                throw new MalformedException("no section starts at byte " + start);
            }
            EncodedValue value =
                    EncodedValue.at(message, EncodedValue.at(message, start + 1).end());
            in.position(start);
            TypeConstructor<?> next = decoder.readConstructor();
            if (BODY_TYPES.contains(next.getTypeClass())) {
                in.position(value.end());
                return new LocatedSection(next.getTypeClass(), null, start, value);
            }
            if (next.readValue() instanceof Section section && in.position() == value.end()) {
                return new LocatedSection(section.getClass(), section, start, value);
            }
            throw new MalformedException("the section at byte " + start + " is unknown, or is not as long as it says");
        });
    }

    /** Decodes a value from a message that {@link #locate} has accepted. */
    static @Nullable Object decode(EncodedValue value) {
        return reading(value.toBuffer(), (decoder, in) -> Optional.ofNullable(decoder.readObject()))
                .get(0)
                .orElse(null);
    }

    private static <T> List<T> reading(ByteBuffer in, BiFunction<DecoderImpl, ByteBuffer, T> next) {
        DecoderImpl decoder = OF_THREAD.get().decoder;
        List<T> values = new ArrayList<>();
        decoder.setByteBuffer(in);
        try {
            while (in.hasRemaining()) {
                values.add(next.apply(decoder, in));
            }
            return values;
        } catch (RuntimeException e) {
            // Proton-J reports bad input with many kinds of exception, and may be left in the middle of a value.
            OF_THREAD.remove();
            throw new MalformedException("the message is not a series of AMQP 1.0 sections: "
                    + requireNonNullElse(e.getMessage(), "it ends early"));
        } finally {
            decoder.setBuffer(null);
        }
    }

    static byte[] encode(List<?> values) {
        EncoderImpl encoder = OF_THREAD.get().encoder;
        DroppingWritableBuffer measure = new DroppingWritableBuffer();
        encoder.setByteBuffer(measure);
        try {
            values.forEach(encoder::writeObject);
        } catch (RuntimeException e) {
            // The encoder may be left in the middle of a value.
            OF_THREAD.remove();
            throw e;
        }
        // Proton-J needs space for the widest form of a size field before it knows which form it will use.
        ByteBuffer out = ByteBuffer.allocate(measure.position() + Long.BYTES);
        encoder.setByteBuffer(out);
        values.forEach(encoder::writeObject);
        encoder.setByteBuffer(measure);
        return Arrays.copyOf(out.array(), out.position());
    }
}
