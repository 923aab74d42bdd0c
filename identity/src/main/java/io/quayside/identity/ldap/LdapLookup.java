package io.quayside.identity.ldap;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchRequest;
import com.unboundid.ldap.sdk.SearchResultEntry;
import com.unboundid.ldap.sdk.SearchScope;
import io.quayside.core.access.LoginRefusedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One login's questions to a directory. Filters are built as objects and never as text, so a name cannot change them. */
record LdapLookup(LDAPConnection connection, LdapSettings settings) {
    private static final int MAX_GROUP_NESTING = 8;

    /** @param name as the directory spells it */
    record DirectoryUser(String name, Set<DN> groups) {}

    /** @throws LoginRefusedException if the name or the password is wrong */
    DirectoryUser authenticate(String name, String password) throws LDAPException {
        bindAsSearcher();
        SearchResultEntry entry = onlyUserNamed(name, name);
        try {
            connection.bind(entry.getDN(), password);
        } catch (LDAPException e) {
            if (!ResultCode.isConnectionUsable(e.getResultCode())) {
                throw e;
            }
            throw wrongCredentials(
                    name,
                    "the directory refuses the login: " + e.getResultCode().getName());
        }
        bindAsSearcher();
        // A directory ignores case and extra spaces, but one person must have one name for limits and the audit trail.
        String ownName = entry.getAttributeValue(settings.userAttribute());
        if (ownName == null) {
            throw new LDAPException(
                    ResultCode.INSUFFICIENT_ACCESS_RIGHTS,
                    "the attribute " + settings.userAttribute() + " cannot be read");
        }
        // An entry with several names must not get the name, and so the groups and queues, of another entry.
        if (entry.getAttributeValues(settings.userAttribute()).length > 1) {
            onlyUserNamed(ownName, name);
        }
        return new DirectoryUser(ownName, groupsOf(entry.getParsedDN(), ownName));
    }

    /** @param loginName the name that the client gave, for the audit trail */
    private SearchResultEntry onlyUserNamed(String name, String loginName) throws LDAPException {
        List<SearchResultEntry> found =
                search(Filter.createEqualityFilter(settings.userAttribute(), name), settings.userAttribute());
        if (found.size() != 1) {
            throw wrongCredentials(
                    loginName,
                    found.isEmpty() ? "there is no such user" : "the directory has several users named '" + name + "'");
        }
        return found.get(0);
    }

    static LoginRefusedException wrongCredentials(String name, String reason) {
        return new LoginRefusedException(LoginRefusedException.Kind.WRONG_CREDENTIALS, name, reason);
    }

    /** Without a service account, the user is found anonymously and then reads their own groups. */
    private void bindAsSearcher() throws LDAPException {
        LdapSettings.ServiceAccount searcher = settings.searcher();
        if (searcher == null) {
            return;
        }
        try {
            connection.bind(searcher.dn(), searcher.password());
        } catch (LDAPException e) {
            throw new LDAPException(e.getResultCode(), "cannot log in as " + searcher.dn() + ": " + e.getMessage(), e);
        }
    }

    /** Includes the groups that those groups are members of. */
    private Set<DN> groupsOf(DN user, String name) throws LDAPException {
        Set<DN> groups = new HashSet<>();
        List<Filter> members = new ArrayList<>(hasMember(user));
        members.add(Filter.createEqualityFilter("memberUid", name));
        for (int depth = 0; depth < MAX_GROUP_NESTING && !members.isEmpty(); depth++) {
            List<SearchResultEntry> found = search(Filter.createORFilter(members), SearchRequest.NO_ATTRIBUTES);
            members = new ArrayList<>();
            for (SearchResultEntry group : found) {
                if (groups.add(group.getParsedDN())) {
                    members.addAll(hasMember(group.getParsedDN()));
                }
            }
        }
        return groups;
    }

    private static List<Filter> hasMember(DN member) {
        return List.of(
                Filter.createEqualityFilter("member", member.toString()),
                Filter.createEqualityFilter("uniqueMember", member.toString()));
    }

    private List<SearchResultEntry> search(Filter filter, String attribute) throws LDAPException {
        try {
            return connection
                    .search(settings.base(), SearchScope.SUB, filter, attribute)
                    .getSearchEntries();
        } catch (LDAPException e) {
            throw new LDAPException(
                    e.getResultCode(), "cannot search under " + settings.base() + ": " + e.getMessage(), e);
        }
    }
}
