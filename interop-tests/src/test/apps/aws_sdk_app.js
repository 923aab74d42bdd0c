// A small application on the AWS SDK for JavaScript. Takes the server's URL and a name, and prints what it saw.
const { SNS } = require("@aws-sdk/client-sns");
const { SQS, QueueDoesNotExist } = require("@aws-sdk/client-sqs");

async function main(endpoint, name) {
  const settings = { endpoint, region: "eu-west-1", credentials: { accessKeyId: "guest", secretAccessKey: "guest" } };
  const sqs = new SQS(settings);
  const sns = new SNS(settings);

  const { QueueUrl } = await sqs.createQueue({ QueueName: `${name}.fifo`, Attributes: { FifoQueue: "true" } });
  const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["QueueArn"] });
  const { TopicArn } = await sns.createTopic({
    Name: `${name}.fifo`,
    Attributes: { FifoTopic: "true", ContentBasedDeduplication: "true" },
  });
  await sns.subscribe({ TopicArn, Protocol: "sqs", Endpoint: Attributes.QueueArn });

  const published = await sns.publishBatch({
    TopicArn,
    PublishBatchRequestEntries: ["a <&> é", "b", "b"].map((Message, i) => ({ Id: `${i}`, Message, MessageGroupId: "g" })),
  });
  console.log("published", published.Successful.length);

  const { Messages } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
  console.log("received", Messages.map((message) => JSON.parse(message.Body).Message).join(", "));
  const Entries = Messages.map(({ ReceiptHandle }, i) => ({ Id: `${i}`, ReceiptHandle }));
  console.log("deleted", (await sqs.deleteMessageBatch({ QueueUrl, Entries })).Successful.length);

  await sqs.deleteQueue({ QueueUrl });
  await sqs.purgeQueue({ QueueUrl }).catch((error) => console.log(error instanceof QueueDoesNotExist, error.Code));
}

main(...process.argv.slice(2));
