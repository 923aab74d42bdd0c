package io.quayside.core.selector;

import org.jspecify.annotations.Nullable;

/** A part of a selector. Its value is a Boolean, String, Long, Float or Double, something that equals nothing, or null for unknown. */
interface Expression {
    @Nullable
    Object evaluate(Evaluation evaluation);
}
