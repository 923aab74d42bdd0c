package io.quayside.sqs.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.FullHttpResponse;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;

/** AWS's Query protocol, whose responses are XML. */
public record QueryProtocol(AwsService service, String action) implements AwsProtocol {
    /** For a request that has not been read yet. */
    public static final QueryProtocol UNKNOWN = new QueryProtocol(AwsService.SQS, "");

    @Override
    public FullHttpResponse success(ObjectNode answer) {
        String requestId = AwsResponses.newRequestId();
        XmlWriter xml = new XmlWriter(action + "Response", service.xmlNamespace);
        if (answer.isEmpty()) {
            xml.empty(action + "Result");
        } else {
            write(xml, action + "Result", answer);
        }
        xml.element("ResponseMetadata", () -> xml.text("RequestId", requestId));
        return AwsResponses.of(200, "text/xml", requestId, xml.finish());
    }

    @Override
    public FullHttpResponse failure(AwsException fault) {
        AwsError error = fault.error;
        String requestId = AwsResponses.newRequestId();
        String message = error == AwsError.NO_SUCH_QUEUE
                ? "The specified queue does not exist for this wsdl version."
                : fault.text();
        XmlWriter xml = new XmlWriter(
                error == AwsError.NO_ACTION ? error.code(service) : "ErrorResponse", service.xmlNamespace);
        xml.element("Error", () -> {
            xml.text("Type", error.faultType())
                    .text("Code", error.code(service))
                    .text("Message", message);
            if (service == AwsService.SQS) {
                xml.empty("Detail");
            }
        });
        return AwsResponses.of(
                error.status,
                "text/xml",
                requestId,
                xml.text("RequestId", requestId).finish());
    }

    private void write(XmlWriter xml, String name, JsonNode value) {
        if (value.isValueNode()) {
            xml.text(name, value.asText());
        } else {
            xml.element(
                    name,
                    () -> value.forEachEntry((member, content) -> {
                        if (service == AwsService.SQS) {
                            writeFlat(xml, member, content);
                        } else {
                            writeNested(xml, member, content);
                        }
                    }));
        }
    }

    /** SQS repeats an element for each item of a list or a map, with no wrapper element. */
    private void writeFlat(XmlWriter xml, String name, JsonNode value) {
        String item = switch (name) {
            case "QueueUrls", "queueUrls" -> "QueueUrl";
            case "Messages" -> "Message";
            case "Successful" -> action + "ResultEntry";
            case "Failed" -> "BatchResultErrorEntry";
            case "Results" -> "ListMessageMoveTasksResultEntry";
            case "Attributes" -> "Attribute";
            case "MessageAttributes" -> "MessageAttribute";
            case "Tags" -> "Tag";
            default -> name;
        };
        if (value.isArray()) {
            value.forEach(each -> write(xml, item, each));
        } else if (item.equals(name)) {
            write(xml, name, value);
        } else {
            writeEntries(xml, item, item.equals("Tag") ? "Key" : "Name", "Value", value);
        }
    }

    private void writeNested(XmlWriter xml, String name, JsonNode value) {
        if (value.isArray()) {
            xml.element(name, () -> value.forEach(each -> write(xml, "member", each)));
        } else if (name.equals("Attributes")) {
            xml.element(name, () -> writeEntries(xml, "entry", "key", "value", value));
        } else {
            write(xml, name, value);
        }
    }

    private void writeEntries(XmlWriter xml, String entry, String keyName, String valueName, JsonNode map) {
        map.forEachEntry((key, value) -> xml.element(entry, () -> write(xml.text(keyName, key), valueName, value)));
    }
}
