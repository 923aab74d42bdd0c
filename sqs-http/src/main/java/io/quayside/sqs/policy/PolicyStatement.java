package io.quayside.sqs.policy;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.sqs.api.AwsService;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One statement of a policy. */
record PolicyStatement(boolean allows, Predicate<AccessRequest> applies) {
    private static final Set<String> ELEMENTS = Set.of(
            "Sid",
            "Effect",
            "Principal",
            "NotPrincipal",
            "Action",
            "NotAction",
            "Resource",
            "NotResource",
            "Condition");
    private static final Pattern ACCOUNT = Pattern.compile("(\\d{12})|arn:[a-z-]+:iam::(\\d{12}):root");
    private static final Pattern USER = Pattern.compile("arn:[a-z-]+:iam::(\\d{12}):user/(.+)");
    private static final Pattern SESSION = Pattern.compile("arn:[a-z-]+:sts::(\\d{12}):assumed-role/([^/]+)/([^/]+)");
    private static final Pattern ARN = Pattern.compile("arn:[^:]*:([^:]*):[^:]*:(.*)");

    static PolicyStatement read(JsonNode statement, AwsService service) {
        PolicyElements.requireObjectOf(statement, "A statement", ELEMENTS);
        if (statement.path("Sid").isContainerNode()) {
            throw new PolicyException("A statement's Sid must be a string.");
        }
        String effect = statement.path("Effect").asText();
        if (!effect.equals("Allow") && !effect.equals("Deny")) {
            throw new PolicyException("A statement's Effect must be Allow or Deny.");
        }
        Predicate<AccessRequest> actions = either(statement, "Action", element -> actions(element, service))
                .orElseThrow(() -> new PolicyException("A statement must have an Action."));
        // AWS accepts a statement without a principal, and applies it to nobody.
        Predicate<AccessRequest> principals =
                either(statement, "Principal", PolicyStatement::principals).orElse(request -> false);
        Predicate<AccessRequest> resources =
                either(statement, "Resource", PolicyStatement::resources).orElse(request -> true);
        return new PolicyStatement(
                effect.equals("Allow"),
                actions.and(principals).and(resources).and(PolicyConditions.read(statement.path("Condition"))));
    }

    /** Reads an element, or its negation, such as Action or NotAction. */
    private static Optional<Predicate<AccessRequest>> either(
            JsonNode statement, String name, Function<JsonNode, Predicate<AccessRequest>> read) {
        JsonNode plain = statement.get(name);
        JsonNode negated = statement.get("Not" + name);
        if (plain != null && negated != null) {
            throw new PolicyException("A statement cannot have both " + name + " and Not" + name + ".");
        }
        return Optional.ofNullable(plain)
                .map(read)
                .or(() -> Optional.ofNullable(negated).map(read).map(Predicate::negate));
    }

    private static Predicate<AccessRequest> actions(JsonNode element, AwsService service) {
        List<String> patterns = PolicyElements.texts(element, "Action");
        for (String pattern : patterns) {
            if (PolicyActions.all(service).stream()
                    .noneMatch(action -> PolicyActions.covers(pattern, service, action))) {
                throw new PolicyException("Policy statement action out of service scope: " + pattern);
            }
        }
        return anyMatch(
                patterns.stream()
                        .map(pattern -> pattern.toLowerCase(Locale.ROOT))
                        .toList(),
                AccessRequest::actions);
    }

    private static Predicate<AccessRequest> resources(JsonNode element) {
        return anyMatch(
                PolicyElements.texts(element, "Resource").stream()
                        .map(PolicyStatement::withoutRegion)
                        .toList(),
                AccessRequest::resources);
    }

    /** A queue can be reached through any region, so a policy must apply in all of them. */
    private static String withoutRegion(String pattern) {
        Matcher arn = ARN.matcher(pattern);
        if (arn.matches()) {
            return "arn:aws:" + arn.group(1) + "::" + arn.group(2);
        }
        // As on AWS, other text without a wildcard is accepted and matches nothing.
        if (!pattern.matches("(arn:(aws:([a-z]+:)?)?)?\\*|[^*?]*")) {
            throw PolicyException.unsupported("The resource " + pattern + ", which is no whole ARN,");
        }
        return pattern;
    }

    private static Predicate<AccessRequest> anyMatch(
            List<String> patterns, Function<AccessRequest, List<String>> names) {
        return request -> names.apply(request).stream()
                .anyMatch(name -> patterns.stream().anyMatch(pattern -> Glob.matches(pattern, name)));
    }

    /** A Service principal is accepted but matches nobody, since no AWS service ever calls. */
    private static Predicate<AccessRequest> principals(JsonNode element) {
        if ("*".equals(element.textValue())) {
            return request -> true;
        }
        PolicyElements.requireObjectOf(element, "A principal", Set.of("AWS", "Service"));
        if (element.has("Service")) {
            PolicyElements.texts(element.get("Service"), "Service");
        }
        List<Predicate<IamUser>> named = element.has("AWS")
                ? PolicyElements.texts(element.get("AWS"), "Principal").stream()
                        .map(PolicyStatement::principal)
                        .toList()
                : List.of();
        return request -> named.stream().anyMatch(principal -> principal.test(request.caller()));
    }

    private static Predicate<IamUser> principal(String text) {
        String name = grantee(text).orElseThrow(() -> PolicyException.unsupported("The principal " + text));
        return caller -> caller.isNamedBy(name);
    }

    /** Returns a principal in canonical form: {@code *}, an account id, or the ARN of a user, a role or a session. */
    static Optional<String> grantee(String principal) {
        Matcher account = ACCOUNT.matcher(principal);
        Matcher user = USER.matcher(principal);
        Matcher session = SESSION.matcher(principal);
        Optional<RoleArn> role = RoleArn.parse(principal);
        if (account.matches()) {
            return Optional.of(requireNonNullElse(account.group(1), account.group(2)));
        } else if (role.isPresent()) {
            return role.map(RoleArn::toString);
        } else if (session.matches()) {
            return Optional.of(IamUser.sessionArn(session.group(1), session.group(2), session.group(3)));
        }
        return user.matches()
                ? Optional.of(new IamUser(user.group(1), user.group(2)).arn())
                : Optional.of(principal).filter("*"::equals);
    }
}
