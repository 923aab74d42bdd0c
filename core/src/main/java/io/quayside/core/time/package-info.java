/**
 * The one timer structure, behind delays, leases, expiry and long polls.
 */
@NullMarked
package io.quayside.core.time;

import org.jspecify.annotations.NullMarked;
