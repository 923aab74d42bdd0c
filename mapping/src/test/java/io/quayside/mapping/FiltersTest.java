package io.quayside.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.message.Format;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader.Filter;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.Field;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.sns.FilterPolicy;
import io.quayside.mapping.sqs.Attribute;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON is written with single quotes. */
class FiltersTest {
    private static String json(String text) {
        return text.replace('\'', '"');
    }

    private static boolean passes(String policy, boolean onBody, Message message) {
        Filter filter = new Filter(FilterPolicy.checked(json(policy), onBody), onBody);
        return Mapping.READER.compile(Set.of(filter)).apply(message).contains(filter);
    }

    private static Message withBody(String body) {
        return Trips.fromSqs(json(body), Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a': ['x', 'y']}                                  | {'a': 'y'}                        | {'a': 'Y'}
            {'a': [300]}                                       | {'a': 3.0e2}                      | {'a': '300'}
            {'a': [null, true]}                                | {'a': null}                       | {'a': false}
            {'a': [{'prefix': 'eu.'}]}                         | {'a': ['us', 'eu.west']}          | {'a': []}
            {'a': [{'suffix': '.png'}]}                        | {'a': 'b.png'}                    | {'a': 'b.PNG'}
            {'a': [{'equals-ignore-case': 'Tar'}]}             | {'a': 'tAR'}                      | {'a': 'tars'}
            {'a': [{'wildcard': 'a*c*'}]}                      | {'a': 'abcd'}                     | {'a': 'abd'}
            {'a': [{'anything-but': ['x', 'y']}]}              | {'a': 'z'}                        | {'b': 'z'}
            {'a': [{'anything-but': {'prefix': 'x'}}]}         | {'a': 'yx'}                       | {'a': 'xy'}
            {'a': [{'numeric': ['>', 0, '<=', 5]}]}            | {'a': 5}                          | {'a': 1e999999999}
            {'a': [{'cidr': '10.0.0.0/24'}]}                   | {'a': '10.0.0.9'}                 | {'a': '10.0.1.9'}
            {'a': {'b': [{'exists': false}]}}                  | {'c': 1}                          | {'a': {'b': 1}}
            {'a': {'b': [1]}}                                  | {'a.b': 1}                        | {'b': 1}
            {'a.b': [1]}                                       | {'a': [{'b': 1}]}                 | [{'a.b': 1}]
            {'a': {'b': [1], 'c': [1]}}                        | {'a': [{}, [{'b': 1, 'c': 1}]]}   | {'a': [{'b': 1}, {'c': 1}]}
            {'k': [1], '$or': [{'a': [1]}, {'b': {'c': [1]}}]} | {'k': 1, 'b': {'c': 1}}           | {'a': 1}
            {'a': [{'exists': true}]}                          | {'a': 0}                          | not JSON
            """)
    void aPolicyOnBodiesPassesOneAndNotTheOther(String policy, String passing, String failing) {
        assertThat(passes(policy, true, withBody(passing))).isTrue();
        assertThat(passes(policy, true, withBody(failing))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Number       | 1.50        | {'a': [1.5]}                 | true
            Number.int   | 7           | {'a': [{'numeric': ['>', 6]}]} | true
            String       | 7           | {'a': [7]}                   | false
            String.Array | ['x', 2]    | {'a': [2]}                   | true
            String.Array | x           | {'a': ['x']}                 | false
            """)
    void anAttributeIsComparedAsItsType(String type, String value, String policy, boolean expected) {
        assertThat(passes(
                        policy, false, Trips.fromSqs("body", Map.of("a", new Attribute(type, Value.of(json(value)))))))
                .isEqualTo(expected);
    }

    @Test
    void aMessageWithNoAttributesPassesNoFilterOnThem() {
        assertThat(passes("{'a': [{'exists': false}]}", false, withBody("{}"))).isFalse();
    }

    @Test
    void aFilterSeesHeadersThatSqsCannotShow() {
        Map<String, Value> headers = new HashMap<>(Map.of(
                "a b",
                Value.of("x"),
                "empty",
                Value.of(""),
                "list",
                new Value.Array(List.of(Value.of(1), Value.of(2)))));
        IntStream.range(10, 30).forEach(n -> headers.put("n" + n, Value.of(n)));
        Message sent = Trips.fromAmqp091(new byte[1], Map.of(Field.CONTENT_TYPE, Value.of("text/plain")), headers);
        String policy = "{'a b': ['x'], 'empty': [''], 'list': [2], 'n29': [29], 'amqp.content-type': ['text/plain']}";

        assertThat(Stream.of(Format.values())).allMatch(door -> passes(policy, false, Trips.through(door, sent)));
    }

    /** Tried in combination, their items would take years. */
    @Test
    void longArraysUnderEveryKeyAreEachReadOnce() {
        String array = IntStream.range(1, 5000).boxed().toList().toString();
        String positive = "[{'numeric': ['>', 0]}]";

        assertThat(passes(
                        "{'a': P, 'b': P, 'c': P, 'd': P, 'e': [0]}".replace("P", positive),
                        true,
                        withBody("{'a': A, 'b': A, 'c': A, 'd': A, 'e': A}".replace("A", array))))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a': 'x'}                                              | "a" must be an object or an array
            {'a': []}                                               | Empty arrays are not allowed
            {'a': {}}                                               | Empty objects are not allowed
            {'a': [['x']]}                                          | Match value must be String
            {'a': [{'prefix': {'equals-ignore-case': 'x'}}]}        | prefix match pattern must be a string
            {'a': [{'anything-but': {'equals-ignore-case': 'x'}}]}  | Unsupported anything-but pattern
            {'a': [{'exactly': 'x'}]}                               | Unrecognized match type
            {'a': [{'wildcard': '*a*b*c*'}]}                        | at most 3 wildcards
            {'a': [{'numeric': ['>', 3, '<', 1]}]}                  | Bottom must be less than top
            {'a': [{'numeric': ['>', 1e999]}]}                      | FilterPolicy:
            {'a': [1e9999999999]}                                   | failed to parse JSON
            {'a': [1], 'a': [2]}                                    | Duplicate field
            {'a': [1], 'b': [1], 'c': [1], 'd': [1], 'e': [1], 'f': [1]} | more than 5 keys
            {'a': {'b': {'c': [1, 2, 3, 4]}}, 'd': {'e': [1, 2, 3]}, 'f': [1, 2, 3]} | too complex
            """)
    void whatSnsRefusesIsRefused(String policy, String reason) {
        assertThatThrownBy(() -> FilterPolicy.checked(json(policy), true))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(reason);
    }
}
