package io.quayside.mapping.amqp10;

import java.util.Set;

/** The annotations and properties that have a special meaning in AMQP 1.0 messages. */
final class Amqp10Names {
    static final String EXCHANGE = "x-exchange";
    static final String ROUTING_KEY = "x-routing-key";
    static final String DEATHS = "x-opt-deaths";
    static final String JMS_TYPE = "x-opt-jms-msg-type";
    static final String JMS_DESTINATION = "x-opt-jms-dest";
    static final String JMS_REPLY_TO = "x-opt-jms-reply-to";
    static final String DELIVERY_TIME = "x-opt-delivery-time";
    static final String DELIVERY_DELAY = "x-opt-delivery-delay";

    /** A map of the headers that can be neither a property nor an annotation under their own names. */
    static final String OTHER_HEADERS = "x-opt-headers";

    /** Annotations that describe one hop or one client library, and so are not converted to headers. */
    static final Set<String> OWN_ANNOTATIONS = Set.of(
            EXCHANGE,
            ROUTING_KEY,
            DEATHS,
            JMS_TYPE,
            DELIVERY_TIME,
            DELIVERY_DELAY,
            OTHER_HEADERS,
            JMS_DESTINATION,
            JMS_REPLY_TO);

    static final String APP_ID = "JMSXAppID";
    static final String DEDUPLICATION_ID = "JMS_SQS_DeduplicationId";

    /** The content type of a body that other protocols receive still AMQP-encoded. RabbitMQ chose the name. */
    static final String ENCODED_BODY = "message/vnd.rabbitmq.amqp";

    static final String UUID_PREFIX = "urn:uuid:";
    static final String QUEUE_PATH = "/queues/";

    /** Goes before the digits of an annotation's numeric key. */
    static final String NUMERIC_KEY_PREFIX = "x-opt-";

    private Amqp10Names() {}
}
