"""A small application on a boto3 that speaks SQS's Query protocol. Takes the server's URL and a name, and prints what it saw."""

import json
import sys

import boto3
from botocore.exceptions import ClientError


def client(service):
    return boto3.client(
        service, endpoint_url=sys.argv[1], region_name="us-east-1", aws_access_key_id="guest", aws_secret_access_key="guest"
    )


def arn_of(sqs, url):
    return sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]


def main(name):
    sqs, sns = client("sqs"), client("sns")
    print("account", client("sts").get_caller_identity()["Account"])

    dead = sqs.create_queue(QueueName=name + "-dead")["QueueUrl"]
    redrive = json.dumps({"deadLetterTargetArn": arn_of(sqs, dead), "maxReceiveCount": "1"})
    url = sqs.create_queue(QueueName=name, Attributes={"RedrivePolicy": redrive}, tags={"team": "a&b"})["QueueUrl"]
    print("tags", sqs.list_queue_tags(QueueUrl=url)["Tags"])
    print("listed", sqs.list_queues(QueueNamePrefix=name)["QueueUrls"] == [url, dead])
    print("sources", sqs.list_dead_letter_source_queues(QueueUrl=dead)["queueUrls"] == [url])

    body = "<é> & \"+\"\r\n"
    attributes = {"n": {"DataType": "Number.java.lang.Long", "StringValue": "7"}, "b": {"DataType": "Binary", "BinaryValue": b"\0\xff"}}
    entries = [{"Id": "good", "MessageBody": body, "MessageAttributes": attributes}, {"Id": "bad", "MessageBody": "\0"}]
    sent = sqs.send_message_batch(QueueUrl=url, Entries=entries)
    print("sent", sent["Successful"][0]["Id"], sent["Failed"][0]["Code"])

    [message] = sqs.receive_message(QueueUrl=url, MessageAttributeNames=["All"])["Messages"]
    print("intact", message["Body"] == body and message["MessageAttributes"] == attributes)
    sqs.change_message_visibility_batch(
        QueueUrl=url, Entries=[{"Id": "1", "ReceiptHandle": message["ReceiptHandle"], "VisibilityTimeout": 0}]
    )
    [letter] = sqs.receive_message(QueueUrl=dead, AttributeNames=["All"], WaitTimeSeconds=20)["Messages"]
    print("redriven", letter["Attributes"]["DeadLetterQueueSourceArn"] == arn_of(sqs, url))

    topic = sns.create_topic(Name=name)["TopicArn"]
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn_of(sqs, url))
    sns.publish(TopicArn=topic, Message="hello")
    print("notified", json.loads(sqs.receive_message(QueueUrl=url)["Messages"][0]["Body"])["Message"])

    try:
        sqs.get_queue_url(QueueName=name + "-missing")
    except ClientError as error:
        print("refused", type(error).__name__)


main(sys.argv[2])
