package dev.lakeward.ingest.config;

import static java.util.stream.Collectors.joining;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a Schema Registry. Tables with equal settings share a client and its cache.
 *
 * @param tls Kafka's {@code ssl.*} keys
 * @param headers sent with every request
 */
public record RegistryConfig(
        List<Server> servers,
        @Nullable OAuth oauth,
        Map<String, String> headers,
        Map<String, String> tls,
        @Nullable InetSocketAddress proxy,
        int retries,
        Duration firstWait,
        Duration longestWait,
        Duration timeout) {
    /** A URL without its credentials, and the Authorization header that goes with it. */
    public record Server(String url, @Nullable String authorization) {
        @Override
        public String toString() {
            return url;
        }
    }

    public record OAuth(
            String tokenUrl,
            String clientId,
            String clientSecret,
            @Nullable String scope) {
        @Override
        public String toString() {
            return tokenUrl;
        }
    }

    @Override
    public String toString() {
        return servers.stream().map(Server::url).collect(joining(","));
    }
}
