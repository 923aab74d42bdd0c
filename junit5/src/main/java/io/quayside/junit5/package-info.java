/**
 * A server for JUnit 5 tests.
 */
@NullMarked
package io.quayside.junit5;

import org.jspecify.annotations.NullMarked;
