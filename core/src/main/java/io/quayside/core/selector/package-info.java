/**
 * JMS message selectors: their grammar, and SQL's three-valued logic. Knows a message only as named values.
 */
@NullMarked
package io.quayside.core.selector;

import org.jspecify.annotations.NullMarked;
