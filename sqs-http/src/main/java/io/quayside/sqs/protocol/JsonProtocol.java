package io.quayside.sqs.protocol;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.FullHttpResponse;
import io.quayside.mapping.json.Json;
import io.quayside.sqs.api.ActionParameters;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import io.quayside.sqs.api.AwsService;
import java.io.IOException;

/**
 * AWS's JSON 1.0 protocol. Errors also carry the header from which older code reads the Query protocol's error code.
 */
public record JsonProtocol() implements AwsProtocol {
    /** Many times what any action needs, but small enough to keep a request's tree small. */
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(16)
            .maxTokenCount(20_000)
            .build();

    private static final ObjectReader READER = Json.STRICT_READER.with(JsonFactory.builder()
            .streamReadConstraints(LIMITS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build());

    public static ActionParameters parse(byte[] body) {
        try {
            return ActionParameters.of(AwsService.SQS, READER.readTree(body), "The request");
        } catch (IOException e) {
            String why = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
            throw new AwsException(AwsError.MALFORMED_REQUEST, "The request is not valid JSON: " + why);
        }
    }

    @Override
    public FullHttpResponse success(ObjectNode answer) {
        return response(200, answer);
    }

    @Override
    public FullHttpResponse failure(AwsException fault) {
        AwsError error = fault.error;
        FullHttpResponse response = response(
                error.status,
                Json.MAPPER
                        .createObjectNode()
                        .put("__type", "com.amazonaws.sqs#" + error.jsonType)
                        .put("message", fault.text()));
        response.headers().set("x-amzn-query-error", error.code(AwsService.SQS) + ";" + error.faultType());
        return response;
    }

    private static FullHttpResponse response(int status, ObjectNode body) {
        return AwsResponses.json(status, "application/x-amz-json-1.0", AwsResponses.newRequestId(), body);
    }
}
