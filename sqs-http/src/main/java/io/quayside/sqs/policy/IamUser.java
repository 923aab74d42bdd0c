package io.quayside.sqs.policy;

import io.quayside.identity.role.RoleSession;
import org.jspecify.annotations.Nullable;

/**
 * A user, in the account of the access key that signed the request.
 *
 * @param session null unless the caller acts as the user through a role
 */
public record IamUser(String account, String user, @Nullable RoleSession session) {
    public IamUser(String account, String user) {
        this(account, user, null);
    }

    static String sessionArn(String account, String role, String session) {
        return "arn:aws:sts::" + account + ":assumed-role/" + role + "/" + session;
    }

    static String rootArn(String account) {
        return "arn:aws:iam::" + account + ":root";
    }

    public String arn() {
        return session == null ? userArn() : sessionArn(account, session.role(), session.name());
    }

    public String userId() {
        return session == null ? user : session.role() + ":" + session.name();
    }

    /** The value of the condition key aws:PrincipalArn. */
    String principalArn() {
        return session == null ? userArn() : new RoleArn(account, session.role()).toString();
    }

    /** A role is also named by its user, so that it is no way around a statement that denies that user. */
    boolean isNamedBy(String principal) {
        return principal.equals("*")
                || principal.equals(account)
                || principal.equals(userArn())
                || principal.equals(principalArn())
                || principal.equals(arn());
    }

    private String userArn() {
        return "arn:aws:iam::" + account + ":user/" + user;
    }
}
