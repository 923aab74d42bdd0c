/**
 * JMS message selectors and the filters of streams: their grammars, and SQL's three-valued logic. Sees a message only as named values, and touches
 * no state.
 */
@NullMarked
package io.quayside.core.selector;

import org.jspecify.annotations.NullMarked;
