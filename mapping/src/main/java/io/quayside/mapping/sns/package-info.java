/**
 * What SNS does to a message: its envelope, and its filter policies.
 */
@NullMarked
package io.quayside.mapping.sns;

import org.jspecify.annotations.NullMarked;
