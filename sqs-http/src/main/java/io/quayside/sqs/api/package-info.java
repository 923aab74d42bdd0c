/**
 * What every action shares, whichever protocol carried it: parameters, errors and ARNs.
 */
@NullMarked
package io.quayside.sqs.api;

import org.jspecify.annotations.NullMarked;
