package io.quayside.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.message.Value;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorTest {
    private static final Map<String, Value> FIELDS = Map.of(
            "colour", Value.of("red"),
            "weight", Value.of(2500),
            "big", Value.of(Long.MAX_VALUE),
            "price", new Value.Float64(1.5),
            "rush", new Value.Bool(true),
            "tenant-id", Value.of("o'brien"),
            "code", Value.of("10%_\uD83D\uDE00"),
            "none", new Value.Null(),
            "list", new Value.Array(List.of()));

    /** Only a condition that is false makes its negation true. */
    private static String truthOf(String condition) {
        boolean holds = new Selector(condition).selects(FIELDS::get);
        return holds ? "true" : new Selector("NOT (" + condition + ")").selects(FIELDS::get) ? "false" : "unknown";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            colour = 'red' aNd weight > 2000              | true
            Colour = 'red'                                | unknown
            "tenant-id" = 'o''brien'                      | true
            rush                                          | true
            rush <> TRUE                                  | false
            colour = 5                                    | false
            colour <> 5                                   | false
            colour > weight                               | false
            list = list                                   | false
            list IS NOT NULL AND none IS NULL AND x IS NULL | true
            x = x                                         | unknown
            x = 1 OR rush                                 | true
            x = 1 OR NOT rush                             | unknown
            x = 1 AND rush                                | unknown
            x = 1 AND NOT rush                            | false
            rush OR rush AND FALSE                        | true
            NOT weight = 1 AND FALSE                      | false
            weight = 2500.0 AND price = 15e-1             | true
            weight = 0x9C4 AND weight = 04704L            | true
            big - 1 < big                                 | true
            -9223372036854775808 < -weight                | true
            2 + 3 * 4 - -1 = 15 AND 8 / 2 / 2 = 2         | true
            7 / 2 = 3 AND 7. / 2 = 3.5 AND .5f = 0.5      | true
            weight / 0 = 0                                | unknown
            x + 1 > 0                                     | unknown
            weight BETWEEN 2500 AND 2500 AND rush         | true
            weight NOT BETWEEN 1 AND 2                    | true
            weight BETWEEN x AND 1                        | false
            x NOT BETWEEN 1 AND 2                         | unknown
            colour IN ('blue', 'red')                     | true
            colour NOT IN ('red')                         | false
            x NOT IN ('red')                              | unknown
            colour LIKE 'r_d%'                            | true
            colour LIKE 'r.d'                             | false
            colour NOT LIKE '%e'                          | true
            code LIKE '10!%!__' ESCAPE '!'                | true
            code LIKE '1!%%' ESCAPE '!'                   | false
            x LIKE '%'                                    | unknown
            """)
    void aConditionIsTrueFalseOrUnknown(String condition, String truth) {
        assertThat(truthOf(condition)).isEqualTo(truth);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            colour == 'red'            | a name or a value is expected at character 9
            colour != 'red'            | '!' at character 8 has no meaning
            colour = 'red              | the quote at character 10 is never closed
            (rush                      | ) is expected at the end
            rush rush                  | an operator is expected at character 6
            colour = NULL              | a name or a value is expected
            weight + 1                 | a number stands where a condition must
            colour > 'a'               | a string stands where a number must
            weight IN (1, 2)           | a string in single quotes is expected
            colour NOT = 'a'           | BETWEEN, IN or LIKE is expected
            colour LIKE 'a' ESCAPE ''  | ESCAPE takes one character
            colour LIKE 'a!' ESCAPE '!' | ends with its escape character
            big = 9223372036854775808  | is not a number that a long can hold
            """)
    void aMistakeIsNamed(String selector, String why) {
        assertThatThrownBy(() -> new Selector(selector))
                .isInstanceOf(SelectorException.class)
                .hasMessageContaining(why);
    }

    @Test
    void chainsMayBeLongButNestingAndLengthAreLimited() {
        assertThat(truthOf("x=1 OR ".repeat(1000) + "0" + "+1".repeat(10_000) + "=10000"))
                .isEqualTo("true");
        for (String opening : List.of("(", "NOT ", "-")) {
            assertThatThrownBy(() -> new Selector(opening.repeat(5000) + "x"))
                    .hasMessageContaining("nested more than 100");
        }
        assertThatThrownBy(() -> new Selector("x".repeat(70_000))).hasMessageContaining("longer than 28000");
    }

    @Test
    void aPatternThatWouldHoldUpTheWriterIsUnknown() {
        Selector slow = new Selector("text NOT LIKE '%" + "a".repeat(1000) + "b'");

        assertThat(slow.selects(name -> Value.of("a".repeat(5000)))).isTrue();
        assertThat(slow.selects(name -> Value.of("a".repeat(1_000_000)))).isFalse();
    }
}
