package io.quayside.identity.oauth;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenScopesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'scope': 'openid  mq.read:*/* other.write:*/* mq.tag:management'}          | read:*/* tag:management
            {'scope': ['mq.read:*/*', 'mq.read:*/*', 7, null, 'mq.tag:nobody']}          | read:*/*
            {'authorization': {'permissions': [{'scopes': ['mq.read:a/*']}, {'scopes': ['mq.read:b/*']}]}} | read:a/* read:b/*
            {'realm_access': {'roles': ['ops', 'mq.write:*/*']}}                         | tag:monitoring write:*/*
            {'https://example.com/roles': 'ops'}                                         | tag:monitoring
            {'extra': {'mq': ['read:*/*'], 'other': ['write:*/*']}}                      | read:*/*
            {'unlisted': 'mq.read:*/*'}                                                  | ``
            {'sub': 'a*/b', 'scope': 'mq.read:{vhost}/{sub}-* mq.write:*/{absent}*'}     | read:{vhost}/a%2A%2Fb-*
            {'authorization_details': [{'type': 'broker', 'locations': 'cluster:m*/vhost:v/queue:q', 'actions': ['read', 'monitoring', 'fly']}]} | read:v/q/* tag:monitoring
            {'authorization_details': [{'type': 'broker', 'locations': ['cluster:other', 'vhost:v', 'cluster:mq/queue:a/exchange:b'], 'actions': 'administrator'}]} | ``
            {'authorization_details': [{'type': 'other', 'locations': 'cluster:mq', 'actions': 'read'}]} | ``
            """)
    void scopesAreFoundWhereRabbitMqFindsThem(String claims, String scopes) throws Exception {
        OAuthSettings settings = new OAuthSettings(
                null,
                "mq",
                "mq.",
                List.of("realm_access.roles", "https://example.com/roles", "extra"),
                Map.of("ops", List.of("tag:monitoring")),
                List.of(),
                "broker",
                null);
        JsonNode json = Json.MAPPER.readTree(claims.replace('\'', '"'));
        assertThat(new TokenScopes(settings).of(json).collect(Collectors.joining(" ")))
                .isEqualTo(scopes);
    }
}
