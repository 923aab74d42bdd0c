/** The temporary credentials of roles. Nothing is stored: a session token says all, and is signed. */
@NullMarked
package io.quayside.identity.role;

import org.jspecify.annotations.NullMarked;
