/**
 * What an operator says of a bridge, and the JSON that it is said in.
 */
@NullMarked
package io.quayside.bridge.spec;

import org.jspecify.annotations.NullMarked;
