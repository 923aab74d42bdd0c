package io.quayside.amqp.v10;

/**
 * What links need to know of their client, from its open frame.
 *
 * @param isJms true for Qpid JMS and for Quayside's own JMS provider
 */
record ClientProfile(String clientId, boolean isQpidJms, boolean isJms) {}
