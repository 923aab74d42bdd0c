package io.quayside.sqs.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.FullHttpResponse;
import io.quayside.mapping.json.Json;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;

/**
 * AWS's Query protocol for a client that sends {@code Accept: application/json}. No SDK does, but handwritten clients
 * do. The response has the outer elements of the XML form.
 */
public record QueryJsonProtocol(AwsService service, String action) implements AwsProtocol {
    public static final String CONTENT_TYPE = "application/json";

    @Override
    public FullHttpResponse success(ObjectNode answer) {
        String requestId = AwsResponses.newRequestId();
        ObjectNode body = Json.MAPPER.createObjectNode();
        ObjectNode response = body.putObject(action + "Response");
        ObjectNode result = service == AwsService.SQS ? inSqsForm(answer) : answer;
        if (action.equals("ReceiveMessage") && result.isEmpty()) {
            result.putNull("messages");
        }
        response.set(action + "Result", result);
        response.putObject("ResponseMetadata").put("RequestId", requestId);
        return AwsResponses.json(200, CONTENT_TYPE, requestId, body);
    }

    @Override
    public FullHttpResponse failure(AwsException fault) {
        if (fault.error == AwsError.NO_ACTION) {
            // AWS answers this one error in XML, whatever the client accepts.
            return new QueryProtocol(service, action).failure(fault);
        }
        String requestId = AwsResponses.newRequestId();
        ObjectNode body = Json.MAPPER.createObjectNode();
        body.putObject("Error")
                .put("Code", fault.error.code(service))
                .put("Message", fault.text())
                .put("Type", fault.error.faultType());
        return AwsResponses.json(fault.error.status, CONTENT_TYPE, requestId, body.put("RequestId", requestId));
    }

    /** SQS starts two names in lower case, and lists attributes as pairs. */
    private static ObjectNode inSqsForm(JsonNode structure) {
        ObjectNode shown = Json.MAPPER.createObjectNode();
        structure.forEachEntry((name, value) -> {
            switch (name) {
                case "QueueUrls" -> shown.set("queueUrls", value);
                case "Messages" ->
                    value.forEach(message -> shown.withArrayProperty("messages").add(inSqsForm(message)));
                case "Attributes", "MessageAttributes" -> {
                    ArrayNode pairs = shown.putArray(name);
                    value.forEachEntry(
                            (key, item) -> pairs.addObject().put("Name", key).set("Value", item));
                }
                default -> shown.set(name, value);
            }
        });
        return shown;
    }
}
