"""A small application on pika. Takes the server's URL, and prints what it saw."""

import datetime
import decimal
import sys

import pika


def publish_with_confirms(connection):
    channel = connection.channel()
    channel.confirm_delivery()
    arguments = {"x-max-length": 1, "x-overflow": "reject-publish"}
    queue = channel.queue_declare("", exclusive=True, arguments=arguments).method.queue
    for key in (queue, queue, "absent"):
        try:
            channel.basic_publish("", key, b"", mandatory=True)
            print("confirmed")
        except (pika.exceptions.NackError, pika.exceptions.UnroutableError) as error:
            print(type(error).__name__)


def consume_in_a_transaction(connection):
    channel = connection.channel()
    queue = channel.queue_declare("", exclusive=True).method.queue
    channel.queue_bind(queue, "amq.topic", "orders.*")
    headers = {
        "total": decimal.Decimal("1.50"),
        "at": datetime.datetime(2024, 1, 2),
        "lines": [{"sku": "é", "count": 2**40, "gift": True, "note": None}],
    }
    channel.tx_select()
    channel.basic_publish("amq.topic", "orders.new", b"order", pika.BasicProperties(headers=headers))
    channel.tx_commit()

    method, properties, body = next(channel.consume(queue))
    channel.basic_ack(method.delivery_tag)
    channel.tx_commit()
    print(body.decode(), "intact" if properties.headers == headers else properties.headers)


def hear_of_a_conflict(connection):
    try:
        connection.channel().exchange_declare("amq.topic", "fanout", durable=True)
    except pika.exceptions.ChannelClosedByBroker as error:
        print("refused", error.reply_code)


with pika.BlockingConnection(pika.URLParameters(sys.argv[1])) as open_connection:
    publish_with_confirms(open_connection)
    consume_in_a_transaction(open_connection)
    hear_of_a_conflict(open_connection)
