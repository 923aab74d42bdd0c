/**
 * The command line, and the environment and file that can stand in for its options.
 */
@NullMarked
package io.quayside.gateway.cli;

import org.jspecify.annotations.NullMarked;
