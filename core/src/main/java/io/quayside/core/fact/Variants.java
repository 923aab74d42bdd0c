package io.quayside.core.fact;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The stored form of a closed family of types: a tag that never changes, then the fields. */
final class Variants<T> {
    private final Map<Class<?>, BiConsumer<Encoder, T>> writers = new HashMap<>();
    private final Map<Integer, Function<Decoder, ? extends T>> readers = new HashMap<>();

    <V extends T> Variants<T> add(int tag, Class<V> type, BiConsumer<Encoder, V> write, Function<Decoder, V> read) {
        writers.put(type, (out, value) -> write.accept(out.number(tag), type.cast(value)));
        readers.put(tag, read);
        return this;
    }

    /** Adds another tag and layout for some values of a type that has already been added. */
    <V extends T> Variants<T> addCase(
            int tag, Class<V> type, Predicate<V> applies, BiConsumer<Encoder, V> write, Function<Decoder, V> read) {
        BiConsumer<Encoder, T> otherwise = requireNonNull(writers.get(type));
        BiConsumer<Encoder, T> special =
                requireNonNull(add(tag, type, write, read).writers.get(type));
        writers.put(type, (out, value) -> (applies.test(type.cast(value)) ? special : otherwise).accept(out, value));
        return this;
    }

    /** Adds a tag that is no longer written, and that stored data may still have. */
    Variants<T> addFormer(int tag, Function<Decoder, ? extends T> read) {
        readers.put(tag, read);
        return this;
    }

    void write(Encoder out, T value) {
        requireNonNull(writers.get(value.getClass())).accept(out, value);
    }

    T read(Decoder in) {
        int tag = in.smallNumber();
        return requireNonNull(readers.get(tag), () -> "unknown tag " + tag).apply(in);
    }
}
