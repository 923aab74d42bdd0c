package io.quayside.sqs.signature;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.User;
import io.quayside.identity.role.RoleSession;
import org.jspecify.annotations.Nullable;

/**
 * The user as whom a request acts, and the key that has signed it.
 *
 * @param session null for a permanent key
 */
public record RequestSigner(
        User user, User.AccessKey key, @Nullable RoleSession session) {
    static RequestSigner of(Authenticator.Signer owner) {
        return new RequestSigner(owner.user(), owner.key(), null);
    }
}
