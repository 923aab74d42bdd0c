package io.quayside.sqs.policy;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ARN of a role. A path before the role's name is dropped, since names are unique without it. */
public record RoleArn(String account, String name) {
    private static final Pattern FORM = Pattern.compile("arn:[a-z-]+:iam::(\\d{12}):role/(?:.*/)?([\\w+=,.@-]+)");

    public static Optional<RoleArn> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches() ? Optional.of(new RoleArn(parts.group(1), parts.group(2))) : Optional.empty();
    }

    @Override
    public String toString() {
        return "arn:aws:iam::" + account + ":role/" + name;
    }
}
