/**
 * Logins against an LDAP directory, always over TLS. The only package that uses UnboundID's SDK.
 */
@NullMarked
package io.quayside.identity.ldap;

import org.jspecify.annotations.NullMarked;
