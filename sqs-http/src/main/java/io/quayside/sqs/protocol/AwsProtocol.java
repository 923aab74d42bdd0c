package io.quayside.sqs.protocol;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.FullHttpResponse;
import io.quayside.sqs.api.AwsException;

/** Encodes the response to one request. */
public sealed interface AwsProtocol permits JsonProtocol, QueryJsonProtocol, QueryProtocol {
    FullHttpResponse success(ObjectNode answer);

    FullHttpResponse failure(AwsException fault);
}
