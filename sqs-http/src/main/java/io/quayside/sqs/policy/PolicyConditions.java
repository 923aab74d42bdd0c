package io.quayside.sqs.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.util.NetUtil;
import io.quayside.mapping.content.Decimals;
import io.quayside.net.Subnet;
import io.quayside.sqs.api.Arn;
import io.quayside.sqs.api.AwsService;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compiles a statement's Condition element. */
final class PolicyConditions {
    private static final Pattern OPERATOR = Pattern.compile("(?:(ForAnyValue|ForAllValues):)?([A-Za-z]+?)(IfExists)?");

    /** Maps each condition key, in lower case, to its value for a request. */
    private static final Map<String, Function<AccessRequest, Optional<String>>> KEYS = new HashMap<>();

    /**
     * Maps each operator to a function from a policy value to a test. Operators with "Not" are the negations of these.
     */
    private static final Map<String, Function<String, Predicate<String>>> OPERATORS = new HashMap<>();

    static {
        key("aws:PrincipalAccount", request -> request.caller().account());
        key("aws:PrincipalArn", request -> request.caller().principalArn());
        key("aws:PrincipalType", request -> request.caller().session() == null ? "User" : "AssumedRole");
        key("aws:username", request -> request.caller().user());
        key("aws:userid", request -> request.caller().userId());
        key("aws:SourceIp", request -> NetUtil.toAddressString(request.from()));
        key("aws:CurrentTime", request -> request.time().toString());
        key("aws:EpochTime", request -> Long.toString(request.time().getEpochSecond()));
        key("aws:SecureTransport", request -> Boolean.toString(request.isSecure()));
        // Every caller is a user or a role.
        Stream.of("aws:PrincipalIsAWSService", "aws:ViaAWSService").forEach(name -> key(name, request -> "false"));
        // The first three keys are present only when one AWS service calls another, which never happens here.
        Stream.of("aws:sourcearn", "aws:sourceaccount", "aws:sourceowner", "sns:protocol", "sns:endpoint")
                .forEach(name -> KEYS.put(
                        name,
                        request -> Optional.ofNullable(request.parameters().get(name))));

        OPERATORS.put("StringEquals", wanted -> wanted::equals);
        OPERATORS.put("StringEqualsIgnoreCase", wanted -> wanted::equalsIgnoreCase);
        OPERATORS.put("Bool", PolicyConditions::flag);
        Stream.of("StringLike", "ArnLike", "ArnEquals")
                .forEach(name -> OPERATORS.put(name, wanted -> actual -> Glob.matches(wanted, actual)));
        OPERATORS.put("IpAddress", PolicyConditions::subnet);
        comparison("Equals", order -> order == 0);
        comparison("LessThan", order -> order < 0);
        comparison("LessThanEquals", order -> order <= 0);
        comparison("GreaterThan", order -> order > 0);
        comparison("GreaterThanEquals", order -> order >= 0);
    }

    private PolicyConditions() {}

    static Predicate<AccessRequest> read(JsonNode element) {
        if (!element.isObject() && !element.isMissingNode()) {
            throw new PolicyException("Condition must be a JSON object.");
        }
        List<Predicate<AccessRequest>> tests = new ArrayList<>();
        element.forEachEntry((operator, keys) -> {
            if (!keys.isObject()) {
                throw new PolicyException("The condition " + operator + " must be a JSON object.");
            }
            keys.forEachEntry((key, values) -> tests.add(test(operator, key, PolicyElements.texts(values, key))));
        });
        return request -> tests.stream().allMatch(test -> test.test(request));
    }

    private static Predicate<AccessRequest> test(String operator, String keyName, List<String> values) {
        Function<AccessRequest, Optional<String>> key = KEYS.get(keyName.toLowerCase(Locale.ROOT));
        if (key == null) {
            throw PolicyException.unsupported("The condition key " + keyName);
        }
        if (operator.equals("Null")) {
            List<Predicate<String>> wanted =
                    values.stream().map(PolicyConditions::flag).toList();
            return request -> wanted.stream()
                    .anyMatch(flag ->
                            flag.test(Boolean.toString(key.apply(request).isEmpty())));
        }
        Matcher parts = OPERATOR.matcher(operator);
        Function<String, Predicate<String>> positive =
                parts.matches() ? OPERATORS.get(parts.group(2).replaceFirst("Not(?=Equals|Like|IpAddress)", "")) : null;
        if (positive == null) {
            throw PolicyException.unsupported("The condition operator " + operator);
        }
        boolean negated = parts.group(2).contains("Not");
        boolean ifAbsent = parts.group(3) != null
                || (parts.group(1) == null ? negated : parts.group(1).equals("ForAllValues"));
        boolean isEndpoint = keyName.equalsIgnoreCase("sns:Endpoint");
        List<Predicate<String>> alternatives = values.stream()
                .map(value -> isEndpoint ? inAnyRegion(value, positive.apply(value)) : positive.apply(value))
                .toList();
        return request -> key.apply(request)
                .map(actual -> alternatives.stream().anyMatch(one -> one.test(actual)) != negated)
                .orElse(ifAbsent);
    }

    /** A queue can be reached through any region, so its ARN is also tested in the region that the policy names. */
    private static Predicate<String> inAnyRegion(String wanted, Predicate<String> test) {
        return test.or(actual -> Arn.parse(AwsService.SQS, actual)
                .filter(queue -> test.test(queue.inRegionOf(wanted, "")))
                .isPresent());
    }

    private static void key(String name, Function<AccessRequest, String> value) {
        KEYS.put(name.toLowerCase(Locale.ROOT), value.andThen(Optional::of));
    }

    private static Predicate<String> flag(String wanted) {
        if (!wanted.matches("(?i)true|false")) {
            throw new PolicyException(wanted + " is not true or false.");
        }
        return wanted::equalsIgnoreCase;
    }

    private static void comparison(String name, IntPredicate holds) {
        OPERATORS.put("Numeric" + name, wanted -> compare(wanted, "a number", Decimals::parse, holds));
        OPERATORS.put("Date" + name, wanted -> compare(wanted, "a date", PolicyConditions::date, holds));
    }

    private static <T extends Comparable<T>> Predicate<String> compare(
            String wanted, String kind, Function<String, Optional<T>> parse, IntPredicate holds) {
        T bound = parse.apply(wanted).orElseThrow(() -> new PolicyException(wanted + " is not " + kind + "."));
        return actual -> parse.apply(actual)
                .filter(value -> holds.test(value.compareTo(bound)))
                .isPresent();
    }

    private static Optional<Instant> date(String text) {
        try {
            if (text.matches("\\d{1,12}")) {
                return Optional.of(Instant.ofEpochSecond(Long.parseLong(text)));
            }
            return Optional.of(
                    text.contains("T")
                            ? OffsetDateTime.parse(text).toInstant()
                            : LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private static Predicate<String> subnet(String cidr) {
        Subnet subnet = Subnet.parse(cidr)
                .orElseThrow(() -> new PolicyException(cidr + " is not an IP address or a range of them."));
        return actual -> Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(actual))
                .filter(subnet::contains)
                .isPresent();
    }
}
