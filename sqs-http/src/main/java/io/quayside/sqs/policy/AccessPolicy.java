package io.quayside.sqs.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.PlainJson;
import io.quayside.sqs.api.Service;
import java.util.List;
import java.util.Set;

/** A queue's or a topic's policy, ready to be asked. Thread-safe. */
public final class AccessPolicy {
    private static final int MAX_BYTES = 30 * 1024;

    private final List<Statement> statements;

    public enum Verdict {
        ALLOW,
        DENY,
        /** The user's own permissions decide. */
        SILENT
    }

    private AccessPolicy(List<Statement> statements) {
        this.statements = statements;
    }

    /** @throws PolicyException if any of it cannot be evaluated */
    public static AccessPolicy parse(String text, Service service) {
        JsonNode policy = document(text);
        Elements.requireObjectOf(policy, "The policy", Set.of("Version", "Id", "Statement"));
        if (!Set.of("2008-10-17", "2012-10-17").contains(policy.path("Version").asText("2008-10-17"))) {
            throw PolicyException.unsupported("The policy Version " + policy.get("Version"));
        }
        if (service == Service.SNS && Elements.list(policy.path("Statement")).isEmpty()) {
            throw new PolicyException("A topic's policy must have a Statement.");
        }
        return new AccessPolicy(Elements.list(policy.path("Statement")).stream()
                .map(statement -> Statement.read(statement, service))
                .toList());
    }

    static JsonNode document(String text) {
        if (text.getBytes(UTF_8).length > MAX_BYTES) {
            throw new PolicyException("A policy can be at most " + MAX_BYTES + " bytes.");
        }
        try {
            return PlainJson.parse(text);
        } catch (MalformedException e) {
            throw new PolicyException(e.text());
        }
    }

    public Verdict judge(Question question) {
        Verdict verdict = Verdict.SILENT;
        for (Statement statement : statements) {
            if (statement.applies().test(question)) {
                if (!statement.allows()) {
                    return Verdict.DENY;
                }
                verdict = Verdict.ALLOW;
            }
        }
        return verdict;
    }
}
