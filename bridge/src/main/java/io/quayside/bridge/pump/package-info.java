/**
 * The one mechanism: takes from a source, gives to a target, and settles what that has confirmed. Knows no protocol.
 */
@NullMarked
package io.quayside.bridge.pump;

import org.jspecify.annotations.NullMarked;
