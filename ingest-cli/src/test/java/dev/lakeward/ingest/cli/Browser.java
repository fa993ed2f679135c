package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.collections4.ListUtils;

/** A headless Chromium, driven by the WebDriver protocol. Debian's chromium and chromium-driver must be installed. */
final class Browser implements AutoCloseable {
    private static final String ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
    private static final List<String> FLAGS = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Ports.free();
    private final Child driver;
    private final String session;

    Browser(Path folder, int width, int height, boolean runsScripts) {
        driver = Child.start(folder, Map.of(), List.of("chromedriver", "--port=" + port));
        driver.awaitThat("it listens", () -> Ports.isOpen(port));
        // Chromium does not start as root with its sandbox.
        List<String> flags = ListUtils.union(
                FLAGS, "root".equals(System.getProperty("user.name")) ? List.of("--no-sandbox") : List.of());
        Map<String, Object> options = Map.of(
                "args", flags,
                "prefs", Map.of("profile.managed_default_content_settings.javascript", runsScripts ? 1 : 2),
                "mobileEmulation",
                        Map.of(
                                "deviceMetrics",
                                Map.of("width", width, "height", height, "pixelRatio", 1, "touch", false)));
        session = "session/"
                + call("session", Map.of("capabilities", Map.of("alwaysMatch", Map.of("goog:chromeOptions", options))))
                        .get("sessionId")
                        .asText();
    }

    void open(String url) {
        call(session + "/url", Map.of("url", url));
    }

    /** The driver can ask this even where the page may run no script. */
    JsonNode evaluate(String expression) {
        return call(session + "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
    }

    List<String> texts(String selector) {
        return IterableUtils.toList(evaluate(
                        "[...document.querySelectorAll(" + Json.write(selector) + ")].map(found => found.textContent)"))
                .stream()
                .map(JsonNode::asText)
                .toList();
    }

    void click(String selector) {
        call(element(selector) + "/click", Map.of());
    }

    void type(String selector, String text) {
        call(element(selector) + "/value", Map.of("text", text));
    }

    void photograph(Path file) {
        byte[] picture = Base64.getDecoder()
                .decode(send(request(session + "/screenshot")).asText());
        Unchecked.run(() -> Files.write(file, picture));
    }

    @Override
    public void close() {
        driver.close();
    }

    private String element(String selector) {
        return session + "/element/"
                + call(session + "/element", Map.of("using", "css selector", "value", selector))
                        .get(ELEMENT)
                        .asText();
    }

    private JsonNode call(String path, Map<String, ?> body) {
        return send(request(path).POST(HttpRequest.BodyPublishers.ofString(Json.write(body))));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path));
    }

    private JsonNode send(HttpRequest.Builder request) {
        HttpResponse<String> answer =
                Unchecked.get(() -> http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return Json.read(answer.body(), JsonNode.class).get("value");
    }
}
