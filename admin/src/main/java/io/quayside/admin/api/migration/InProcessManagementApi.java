package io.quayside.admin.api.migration;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.InProcessCalls;
import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryClaim;
import io.quayside.mapping.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;

/** This server's own management API, as the client who asked for a step. */
record InProcessManagementApi(InProcessCalls calls, ApiRequest origin, MigrationMeter meter, MemoryAccount memory)
        implements ManagementApi {
    private record Answer(HttpResponseStatus status, JsonNode json) {}

    @Override
    public String url() {
        String host = origin.request().headers().get(HttpHeaderNames.HOST, "");
        return (origin.source().isSecure() ? "https://" : "http://")
                + (host.matches("([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?") ? host : "localhost");
    }

    @Override
    public JsonNode get(String path) {
        return call(HttpMethod.GET, path, Map.of()).json();
    }

    @Override
    public JsonNode post(String path, Object body) {
        return call(HttpMethod.POST, path, body).json();
    }

    @Override
    public boolean put(String path, Object body) {
        return call(HttpMethod.PUT, path, body).status().equals(HttpResponseStatus.CREATED);
    }

    @Override
    public void delete(String path) {
        call(HttpMethod.DELETE, path, Map.of());
    }

    private Answer call(HttpMethod method, String path, Object body) {
        meter.requireNotStopped();
        MemoryClaim claim = new MemoryClaim(memory, 0);
        try {
            ApiResponse response =
                    calls.call(origin, method, "/api/" + path, Json.MAPPER.writeValueAsBytes(body), claim);
            MeteredBuffer buffer = new MeteredBuffer();
            response.body().writeTo(buffer);
            Answer answer = new Answer(response.status(), Json.MAPPER.readTree(buffer.toByteArray()));
            if (answer.status().codeClass() != HttpStatusClass.SUCCESS) {
                throw refusal(answer);
            }
            return answer;
        } catch (IOException e) {
            // Jackson wraps what the buffer throws.
            throw e.getCause() instanceof ManagementException refusal
                    ? refusal
                    : new ManagementException(Reason.REFUSED, String.valueOf(e.getMessage()));
        } finally {
            claim.release();
        }
    }

    private ManagementException refusal(Answer answer) {
        Reason reason = Reason.ofHttpStatus(answer.status().code());
        String text = answer.json().path("reason").asText();
        return new ManagementException(
                reason,
                reason == Reason.NOT_ALLOWED
                        ? "Quayside no longer lets user '" + origin.user().name() + "' do this: " + text
                        : text);
    }

    private final class MeteredBuffer extends ByteArrayOutputStream {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            meter.onRead((long) size() + length);
            super.write(bytes, offset, length);
        }
    }
}
