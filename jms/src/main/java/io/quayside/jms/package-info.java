/**
 * The JMS provider's front door: a connection factory, and JNDI. The provider depends on Proton-J alone.
 *
 * <p>Types are non-null unless marked, and NullAway checks that. JSpecify's NullMarked would say so, but Java 8 cannot
 * load it.
 */
package io.quayside.jms;
