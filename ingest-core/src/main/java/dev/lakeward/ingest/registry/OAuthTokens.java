package dev.lakeward.ingest.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.config.RegistryConfig;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;

/** Gets bearer tokens by OAuth's client credentials grant, and keeps each for most of its life. */
final class OAuthTokens {
    private final RegistryConfig.OAuth config;
    private final Http http;
    private String token = "";
    private Instant renewAt = Instant.MIN;

    OAuthTokens(RegistryConfig.OAuth config, Http http) {
        this.config = config;
        this.http = http;
    }

    synchronized String authorization() throws IOException {
        if (Instant.now().isAfter(renewAt)) {
            String credentials = Base64.getEncoder()
                    .encodeToString((config.clientId() + ":" + config.clientSecret()).getBytes(UTF_8));
            Http.Response response = http.send(
                    config.tokenUrl(),
                    Map.of("Authorization", "Basic " + credentials),
                    "grant_type=client_credentials"
                            + (config.scope() == null ? "" : "&scope=" + URLEncoder.encode(config.scope(), UTF_8)));
            token = response.body().path("access_token").asText();
            if (!token.matches("[\\x21-\\x7e]+")) {
                throw new IOException(config.tokenUrl() + " answered " + response.status()
                        + " and gave no token; check bearer.auth.client.id and its secret");
            }
            renewAt =
                    Instant.now().plusMillis(response.body().path("expires_in").asInt(300) * 800L);
        }
        return "Bearer " + token;
    }

    synchronized void forget() {
        renewAt = Instant.MIN;
    }
}
