/** The audit trail: who did what, and with which result. It knows users and values, and nothing of a vhost's state. */
@NullMarked
package io.quayside.core.audit;

import org.jspecify.annotations.NullMarked;
