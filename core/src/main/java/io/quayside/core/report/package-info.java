/**
 * What a vhost tells its operator of itself. Values only, but for the tally that counts them.
 */
@NullMarked
package io.quayside.core.report;

import org.jspecify.annotations.NullMarked;
