"""Python's Qpid Proton: a selector, a browser, request and reply, a durable subscription and a transaction."""
import sys
import uuid

from proton import Message, symbol
from proton.handlers import MessagingHandler, TransactionHandler
from proton.reactor import Container, Copy, DurableSubscription, Selector
from proton.utils import BlockingConnection

url = sys.argv[1]
queue = "py-" + str(uuid.uuid4())
login = {"user": "guest", "password": "guest", "allow_insecure_mechs": True}


def connect(container_id=None):
    container = Container()
    container.container_id = container_id or container.container_id
    return BlockingConnection(url, timeout=30, container=container, **login)


def take(receiver):
    message = receiver.receive(30)
    receiver.accept()
    return message


connection = connect()
relay = connection.create_sender(None, name="relay")
for n in range(3):
    relay.send(Message(address=queue, body="n%d" % n, properties={"n": n}, durable=True))

browser = connection.create_receiver(queue, name="browser", options=Copy())
print("browsed", *[take(browser).body for _ in range(3)])
print("selected", take(connection.create_receiver(queue, name="choosy", options=Selector("n = 2"))).body)

replies = connection.create_receiver(None, name="replies", dynamic=True)
relay.send(Message(address=replies.link.remote_source.address, body={symbol("sum"): 42}))
print("reply", take(replies).body["sum"])

topic = "/exchanges/amq.topic/" + queue
absent = connect(queue)
absent.create_receiver(topic + ".*", name="orders", options=DurableSubscription())
absent.close()
relay.send(Message(address=topic + ".paid", body="while away"))
back = connect(queue)
print("kept", take(back.create_receiver(topic + ".*", name="orders", options=DurableSubscription())).body)
back.close()


class Mover(MessagingHandler, TransactionHandler):
    """Moves a message in a transaction that it aborts, and then in one that it commits."""

    def __init__(self):
        super().__init__(prefetch=0, auto_accept=False)
        self.attempts = 0

    def on_start(self, event):
        self.container = event.container
        self.connection = self.container.connect(url, **login)
        self.receiver = self.container.create_receiver(self.connection, queue)
        self.sender = self.container.create_sender(self.connection, queue + "-out")
        self.container.declare_transaction(self.connection, handler=self)

    def on_transaction_declared(self, event):
        self.transaction = event.transaction
        self.receiver.flow(1)

    def on_message(self, event):
        self.attempts += 1
        self.transaction.send(self.sender, Message(body="%s at attempt %d" % (event.message.body, self.attempts)))
        self.transaction.accept(event.delivery)
        (self.transaction.abort if self.attempts == 1 else self.transaction.commit)()

    def on_transaction_aborted(self, event):
        self.container.declare_transaction(self.connection, handler=self)

    def on_transaction_committed(self, event):
        self.connection.close()


Container(Mover()).run()
print("moved", take(connection.create_receiver(queue + "-out")).body)
print("left", take(connection.create_receiver(queue)).body)
connection.close()
