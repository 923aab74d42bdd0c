package io.quayside.examples;

import java.util.regex.Pattern;

/** The three queues, each with its binding and, independently, the keys that the binding must match. */
enum OrderQueue {
    EUROPE("orders-eu", "order.*.eu", "order\\.\\w+\\.eu"),
    ALL("orders-all", "order.#", "order\\..*"),
    PAID("paid", "#.paid", ".*\\.paid");

    final String queueName;
    final String bindingKey;
    private final Pattern keys;

    OrderQueue(String queueName, String bindingKey, String keys) {
        this.queueName = queueName;
        this.bindingKey = bindingKey;
        this.keys = Pattern.compile(keys);
    }

    boolean takes(Order order) {
        return keys.matcher(order.routingKey()).matches();
    }
}
