/**
 * Queues and topics, which are only names.
 */
package io.quayside.jms.destination;
