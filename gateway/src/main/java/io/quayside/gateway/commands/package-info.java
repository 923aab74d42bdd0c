/**
 * The commands that work on a running server, through its management API.
 */
@NullMarked
package io.quayside.gateway.commands;

import org.jspecify.annotations.NullMarked;
