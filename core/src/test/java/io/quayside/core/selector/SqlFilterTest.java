package io.quayside.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.message.Value;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFilterTest {
    private static final long NOW = 100_000;

    private static boolean selects(String filter) {
        Map<String, Value> fields = new HashMap<>();
        Map.of(
                        "n", Value.of(7),
                        "huge", new Value.Int(Value.Width.ULONG, -1),
                        "half", new Value.Float32(0.5f),
                        "city", Value.of("Köln's"),
                        "on", new Value.Bool(true),
                        "bytes", new Value.Binary(new byte[] {(byte) 0xCA, (byte) 0xFE}),
                        "a [b]", Value.of("50%"),
                        "date", new Value.Null())
                .forEach((name, value) -> fields.put(FilterFields.applicationProperty(name), value));
        fields.put(FilterFields.PRIORITY, Value.of(4));
        fields.put(FilterFields.property("creation_time"), new Value.Timestamp(NOW - 10));
        fields.put(FilterFields.property("user_id"), new Value.Binary(new byte[] {'m', 'e'}));
        return new SqlFilter(filter).selects(fields, NOW);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "on",
                "n = 7 AND a.n = 7.0 AND application_properties.n != 8",
                "h.priority = 4 AND header.priority <= 4",
                "n / 2 = 3.5 AND -n % 4 = -3 AND 1 + n * 2 - 3 = 12 AND half * 2 = 1 AND 1.5E2 = 150",
                "huge + 1 = 18446744073709551616 AND huge > 18446744073709551614",
                "city = 'Köln''s' AND city = \"Köln's\" AND city > 'Kz'",
                "city LIKE 'K_ln%' AND city NOT LIKE 'k%' AND [a [[b]]] LIKE '50!%' ESCAPE '!'",
                "bytes = 0xCAFE AND bytes > 0x7F AND p.user_id = 'me' AND p.user_id = 0x6D65",
                "n IN ('7', missing, 3 + 4) AND n NOT IN (1, missing)",
                "missing IS NULL AND [date] IS NULL AND p.subject IS NULL AND n IS NOT NULL",
                "properties.creation_time > UTC() - 11 AND p.creation_time < UTC()",
                "n <> 'seven' AND NOT n > 'a' AND NOT on >= TRUE",
                "NOT n = 8 AND FALSE OR TRUE",
                "missing = 1 OR on",
                "NOT (missing = 1 AND FALSE)"
            })
    void isTrue(String filter) {
        assertThat(selects(filter)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "missing = 1",
                "missing IN (1)",
                "n",
                "n / 0 = 1",
                "n % 0 = 1",
                "n % 2.0 = 1",
                "city + 1 = 1",
                "-city = 1",
                "n LIKE '7'",
                "missing AND on"
            })
    void isUnknownAndSoIsItsNegation(String filter) {
        assertThat(selects(filter)).isFalse();
        assertThat(selects("NOT (" + filter + ")")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "TRUE TRUE",
                "n = 1 and on",
                "date = 1",
                "n BETWEEN 1 AND 9",
                "n = NULL",
                "1 < n < 9",
                "n + 1 IS NULL",
                "(n) IS NULL",
                "n NOT",
                "n IN ()",
                "--n = 7",
                "n = .5",
                "n = 1.0E999",
                "bytes = 0xcafe",
                "bytes = 0xCAF",
                "city = 'open",
                "[a\tb] = 1",
                "h.durable",
                "p.colour = 1",
                "m.x = 1",
                "city LIKE n",
                "city LIKE 'a\n'",
                "city LIKE 'a!' ESCAPE '!'",
                "city LIKE 'a' ESCAPE ''",
                "UTC > 1"
            })
    void isRefused(String filter) {
        assertThatThrownBy(() -> new SqlFilter(filter)).isInstanceOf(SelectorException.class);
    }

    @Test
    void itsSizeIsLimitedAsInRabbitMq() {
        String longest = "city <> '" + "é".repeat(4086) + "'";
        String deepest = "NOT " + "(".repeat(99) + "FALSE" + ")".repeat(99);

        assertThat(selects(longest)).isTrue();
        assertThat(selects(deepest)).isTrue();
        assertThatThrownBy(() -> selects(longest + " ")).hasMessageContaining("4096 characters");
        assertThatThrownBy(() -> selects("NOT " + deepest)).hasMessageContaining("200 tokens");
    }
}
