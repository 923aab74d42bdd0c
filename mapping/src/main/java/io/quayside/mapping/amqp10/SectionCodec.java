package io.quayside.mapping.amqp10;

import static java.util.Objects.requireNonNull;

import io.quayside.mapping.content.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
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

/** Proton-J's codec, applied to the sections of a message. */
final class SectionCodec {
    /** Proton-J's codec is costly to make, and is for one thread. */
    private static final ThreadLocal<SectionCodec> OF_THREAD = ThreadLocal.withInitial(SectionCodec::new);

    private static final Set<Class<?>> BODY_TYPES = Set.of(Data.class, AmqpValue.class, AmqpSequence.class);

    private final DecoderImpl decoder = new DecoderImpl();
    private final EncoderImpl encoder = new EncoderImpl(decoder);

    /** Where a section lies, and its content unless it is part of the body. */
    record Located(@Nullable Section section, int start, int end) {}

    private SectionCodec() {
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
    }

    /** Decodes the sections around the body, and only steps over the body's own. */
    static List<Located> locate(byte[] encoded) {
        return read(encoded, false);
    }

    static List<Section> decode(byte[] encoded) {
        return read(encoded, true).stream()
                .map(located -> requireNonNull(located.section()))
                .toList();
    }

    static boolean isBody(Section section) {
        return BODY_TYPES.contains(section.getClass());
    }

    private static List<Located> read(byte[] encoded, boolean withBody) {
        DecoderImpl decoder = OF_THREAD.get().decoder;
        ByteBuffer in = ByteBuffer.wrap(encoded);
        List<Located> sections = new ArrayList<>();
        decoder.setByteBuffer(in);
        try {
            while (in.hasRemaining()) {
                int start = in.position();
                TypeConstructor<?> next = decoder.readConstructor();
                Section section = null;
                if (withBody || !BODY_TYPES.contains(next.getTypeClass())) {
                    section = (Section) requireNonNull(next.readValue());
                } else {
                    next.skipValue();
                }
                if (in.position() <= start) {
                    throw new IllegalArgumentException("a section has a negative length");
                }
                sections.add(new Located(section, start, in.position()));
            }
            return sections;
        } catch (RuntimeException e) {
            // Proton-J reports bad input with many kinds of exception, and may be left in the middle of a value.
            OF_THREAD.remove();
            throw new MalformedException("the message is not a series of AMQP 1.0 sections: " + e);
        } finally {
            decoder.setBuffer(null);
        }
    }

    static byte[] encode(List<? extends Section> sections) {
        EncoderImpl encoder = OF_THREAD.get().encoder;
        DroppingWritableBuffer measure = new DroppingWritableBuffer();
        encoder.setByteBuffer(measure);
        sections.forEach(encoder::writeObject);
        // Proton-J asks for room for a size field's widest form, before it knows which it will use.
        ByteBuffer out = ByteBuffer.allocate(measure.position() + Long.BYTES);
        encoder.setByteBuffer(out);
        sections.forEach(encoder::writeObject);
        encoder.setByteBuffer(measure);
        return Arrays.copyOf(out.array(), out.position());
    }
}
