package io.quayside.amqp.v10.endpoint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.concurrent.FastThreadLocal;
import java.nio.ByteBuffer;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.codec.WritableBuffer;

/** Proton-J's codec, applied to the bodies of frames. It is large, so all the connections of a thread share one. */
final class PerformativeCodec {
    private static final FastThreadLocal<PerformativeCodec> OF_THREAD = new FastThreadLocal<>() {
        @Override
        protected PerformativeCodec initialValue() {
            return new PerformativeCodec();
        }
    };

    /** An answer repeats parts of a client's frame, and may encode them in wider forms. */
    private static final int MAX_ENCODED_BYTES = 4 * FrameInput.MAX_FRAME_BYTES;

    private final DecoderImpl decoder = new DecoderImpl();
    private final EncoderImpl encoder = new EncoderImpl(decoder);
    private final ByteBuffer encoded = ByteBuffer.allocate(MAX_ENCODED_BYTES);

    private PerformativeCodec() {
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
        encoder.setByteBuffer(WritableBuffer.ByteBufferWrapper.wrap(encoded));
    }

    /** Leaves {@code body} at the payload that follows the performative. */
    static Object decode(ByteBuffer body) {
        DecoderImpl decoder = OF_THREAD.get().decoder;
        decoder.setByteBuffer(body);
        try {
            return requireNonNull(decoder.readObject(), "it holds no performative");
        } catch (RuntimeException e) {
            // Proton-J reports bad input with many kinds of exception, and may be left in the middle of a value.
            OF_THREAD.remove();
            throw ProtocolViolation.framing(
                    "a frame cannot be decoded: " + requireNonNullElse(e.getMessage(), "it ends early"));
        } finally {
            decoder.setBuffer(null);
        }
    }

    /** The result is valid until this thread's next call. */
    static ByteBuffer encode(Object performative) {
        PerformativeCodec codec = OF_THREAD.get();
        codec.encoded.clear();
        try {
            codec.encoder.writeObject(performative);
        } catch (RuntimeException e) {
            OF_THREAD.remove();
            throw ProtocolViolation.framing("a frame holds a value that cannot be repeated in its answer: " + e);
        }
        return codec.encoded.flip();
    }
}
