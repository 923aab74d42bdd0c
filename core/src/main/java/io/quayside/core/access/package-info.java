/**
 * Who may come in and what they may touch, and the list of vhosts: the state that belongs to no one vhost.
 */
@NullMarked
package io.quayside.core.access;

import org.jspecify.annotations.NullMarked;
