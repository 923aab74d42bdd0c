/**
 * JMS 2.0's simplified API, over the classic one.
 */
package io.quayside.jms.simplified;
