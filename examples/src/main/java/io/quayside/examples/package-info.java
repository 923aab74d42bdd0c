/**
 * One RabbitMQ producer feeds AMQP, SQS and JMS consumers, through a crash. Nothing here uses Quayside's own
 * classes: these are the stock clients, as any application would use them. Start at
 * {@link io.quayside.examples.Scenario}.
 */
@NullMarked
package io.quayside.examples;

import org.jspecify.annotations.NullMarked;
