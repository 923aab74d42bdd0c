// A small application on amqplib. Takes the server's URL, and prints what it saw.
const amqp = require("amqplib");
const { once } = require("node:events");

function firstMessage(channel, queue, options) {
  return new Promise((resolve, reject) => channel.consume(queue, resolve, options).catch(reject));
}

async function retryThroughAWaitingQueue(connection) {
  const channel = await connection.createConfirmChannel();
  const work = `work-${process.pid}`;
  const { queue: waiting } = await channel.assertQueue("", {
    exclusive: true,
    messageTtl: 10,
    deadLetterExchange: "",
    deadLetterRoutingKey: work,
  });
  await channel.assertQueue(work, { exclusive: true, deadLetterExchange: "", deadLetterRoutingKey: waiting });
  channel.sendToQueue(work, Buffer.from("job"), { persistent: true });
  await channel.waitForConfirms();

  await channel.prefetch(1);
  const rounds = await new Promise((resolve) =>
    channel.consume(work, (message) => {
      const count = message.properties.headers["x-death"]?.[0].count ?? 0;
      if (count < 2) {
        channel.nack(message, false, false);
      } else {
        channel.ack(message);
        resolve(count);
      }
    }),
  );
  console.log(`retried ${rounds} times`);
}

async function callThroughDirectReplies(connection) {
  const server = await connection.createChannel();
  const client = await connection.createChannel();
  const { queue } = await server.assertQueue("", { exclusive: true });
  const reply = firstMessage(client, "amq.rabbitmq.reply-to", { noAck: true });
  await client.checkQueue(queue);
  client.sendToQueue(queue, Buffer.from("21"), { replyTo: "amq.rabbitmq.reply-to" });

  const request = await firstMessage(server, queue, { noAck: true });
  server.sendToQueue(request.properties.replyTo, Buffer.from(String(2 * Number(request.content))));
  console.log(`reply ${(await reply).content}`);
}

async function hearOfFailures(connection) {
  const channel = await connection.createChannel();
  channel.publish("amq.direct", "nobody", Buffer.from(""), { mandatory: true });
  const [returned] = await once(channel, "return");
  console.log(`returned ${returned.fields.replyText}`);

  channel.on("error", () => {});
  await channel.checkQueue("absent").catch((error) => console.log(`refused ${error.code}`));
}

async function main(url) {
  const connection = await amqp.connect(url);
  await retryThroughAWaitingQueue(connection);
  await callThroughDirectReplies(connection);
  await hearOfFailures(connection);
  await connection.close();
}

main(process.argv[2]);
