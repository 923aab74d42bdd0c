package io.quayside.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.message.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every operator, with operands of every type. */
class MixedTypesTest {
    /** The columns of the table: the values of {@code p}. */
    private static final List<@Nullable Value> VALUES = Arrays.asList(
            Value.of(1),
            new Value.Float32(1),
            new Value.Float64(1),
            Value.of("1"),
            new Value.Bool(true),
            new Value.Binary(new byte[] {1}),
            null);

    /** T, F, or ? for unknown. Only a condition that is false makes its negation true. */
    private static String truthOf(String condition, @Nullable Value p) {
        if (new Selector(condition).selects(name -> name.equals("p") ? p : null)) {
            return "T";
        }
        return new Selector("NOT (" + condition + ")").selects(name -> name.equals("p") ? p : null) ? "F" : "?";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            #                       int float double string boolean bytes absent
            p = 1                 | T   T     T      F      F       F     ?
            p <> 2                | T   T     T      F      F       F     ?
            p = 1.0               | T   T     T      F      F       F     ?
            p = '1'               | F   F     F      T      F       F     ?
            p <> '2'              | F   F     F      T      F       F     ?
            p = TRUE              | F   F     F      F      T       F     ?
            FALSE <> p            | F   F     F      F      T       F     ?
            p = p                 | T   T     T      T      T       F     ?
            p <> absent           | ?   ?     ?      ?      ?       ?     ?
            p < 2                 | T   T     T      F      F       F     ?
            p <= 1                | T   T     T      F      F       F     ?
            p > 0.5               | T   T     T      F      F       F     ?
            p >= p                | T   T     T      F      F       F     ?
            p BETWEEN 0 AND 2     | T   T     T      F      F       F     ?
            p NOT BETWEEN 2 AND 3 | T   T     T      F      F       F     ?
            1 BETWEEN p AND 2     | T   T     T      F      F       F     ?
            2 NOT BETWEEN 0 AND p | T   T     T      F      F       F     ?
            p IN ('1', 'true')    | F   F     F      T      F       F     ?
            p NOT IN ('x', 'y')   | F   F     F      T      F       F     ?
            p LIKE '%'            | F   F     F      T      F       F     ?
            p NOT LIKE 'x%'       | F   F     F      T      F       F     ?
            p IS NULL             | F   F     F      F      F       F     T
            p IS NOT NULL         | T   T     T      T      T       T     F
            p + 1 = 2             | T   T     T      F      F       F     ?
            p - 1 <> 5            | T   T     T      F      F       F     ?
            2 * p * 2 > 3         | T   T     T      F      F       F     ?
            p / 2 = 0.5           | F   T     T      F      F       F     ?
            -p < 0                | T   T     T      F      F       F     ?
            +p = +p               | T   T     T      F      F       F     ?
            p + absent = 1        | ?   ?     ?      ?      ?       ?     ?
            p                     | ?   ?     ?      ?      T       ?     ?
            NOT p                 | ?   ?     ?      ?      F       ?     ?
            p AND TRUE            | ?   ?     ?      ?      T       ?     ?
            p AND FALSE           | F   F     F      F      F       F     F
            p OR TRUE             | T   T     T      T      T       T     T
            p OR FALSE            | ?   ?     ?      ?      T       ?     ?
            """)
    void unlikeTypesCompareFalseAndAnAbsentValueIsUnknown(String condition, String truths) {
        assertThat(VALUES.stream().map(p -> truthOf(condition, p))).containsExactly(truths.split(" +", -1));
    }

    @Test
    void numbersArePromotedAsInJava() {
        Value tenth = new Value.Float32(0.1f);

        assertThat(Stream.of("p = 0.1f", "p <> 0.1", "p + 0.2f = 0.3f", "p * 10 = 1", "16777217 = 16777216f"))
                .allMatch(condition -> truthOf(condition, tenth).equals("T"));
    }

    @Test
    void theLargestUnsignedLongIsNotNegative() {
        assertThat(truthOf("p > 1e19", new Value.Int(Value.Width.ULONG, -1))).isEqualTo("T");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"TRUE = 0", "FALSE <> 0", "0 = TRUE", "'1' = 1", "TRUE = 'true'", "p + 1 = '2'", "(p > 0) = 1"})
    void anEqualityOfUnlikeTypesIsRefusedUnlessItIsStored(String selector) {
        assertThatThrownBy(() -> new Selector(selector))
                .isInstanceOf(SelectorException.class)
                .hasMessageContaining("stands where");
        assertThat(Selector.stored(selector).selects(name -> Value.of(1))).isFalse();
        assertThat(Selector.stored(selector + " OR p = 1").selects(name -> Value.of(1)))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "p < 'a'",
                "TRUE >= p",
                "p BETWEEN 'a' AND 'b'",
                "TRUE NOT BETWEEN 0 AND 1",
                "p NOT IN (1)",
                "1 IN ('1')",
                "p LIKE 1",
                "TRUE NOT LIKE 't%'",
                "p + 'a' > 0",
                "TRUE * 2 > 0",
                "-'a' < 0",
                "NOT 1",
                "p AND 'a'",
                "0 OR p",
                "NULL = 0"
            })
    void anOperandThatCanNeverFitItsOperatorIsRefused(String selector) {
        assertThatThrownBy(() -> new Selector(selector)).isInstanceOf(SelectorException.class);
    }
}
