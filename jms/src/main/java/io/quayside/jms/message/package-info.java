/**
 * The five kinds of message, JMS's rules of conversion, and their form in AMQP 1.0.
 */
package io.quayside.jms.message;
