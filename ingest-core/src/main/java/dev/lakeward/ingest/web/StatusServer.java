package dev.lakeward.ingest.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lakeward.ingest.command.TableDetails;
import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Secrets;
import dev.lakeward.ingest.util.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Answers a job's probes, its metrics and its status page. It changes nothing. */
public final class StatusServer implements AutoCloseable {
    private static final int MOST_THREADS = 32;
    private static final int LONGEST_QUERY = 2000;
    private static final String TEXT = "text/plain; charset=utf-8";

    private record Answer(int code, String type, String body) {}

    private final JobView job;
    private final Overview overview;
    private final Pages pages;
    private final HttpServer server;

    /** Slow readers of the page must leave threads for the probes. */
    private final Semaphore readers = new Semaphore(MOST_THREADS / 2);

    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MOST_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Threads.named("http"));

    /**
     * Starts at once.
     *
     * @param props the common file, for the commands that the page suggests
     * @throws Failure if the address cannot be had
     */
    public StatusServer(
            ServiceConfig.Http address,
            JobView job,
            Storage storage,
            Function<TableConfig, TableDetails> details,
            String props) {
        this.job = job;
        this.overview = new Overview(job, storage, details);
        this.pages = new Pages(overview, props);
        // Otherwise a client that never finishes its request would keep a thread for good.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
        try {
            this.server = HttpServer.create(new InetSocketAddress(address.host(), address.port()), 0);
        } catch (IOException e) {
            throw Failure.fault(
                    "cannot listen on " + address.host() + ":" + address.port()
                            + "; correct ingest.http.port or ingest.http.host",
                    e);
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
        Log.info(
                "job",
                "shows its status at http://" + address.host() + ":"
                        + server.getAddress().getPort() + "/");
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        boolean isProbe = Set.of("/health", "/ready")
                .contains(String.valueOf(exchange.getRequestURI().getPath()));
        boolean hasTurn = !isProbe && readers.tryAcquire();
        try (exchange) {
            Answer answer = isProbe || hasTurn
                    ? answer(exchange.getRequestMethod(), exchange.getRequestURI())
                    : new Answer(503, TEXT, "too many requests at once\n");
            byte[] body = answer.body().getBytes(UTF_8);
            Map.of(
                            "Content-Type",
                            answer.type(),
                            "Allow",
                            "GET, HEAD",
                            "Cache-Control",
                            "no-store",
                            "X-Content-Type-Options",
                            "nosniff",
                            "Content-Security-Policy",
                            Html.POLICY)
                    .forEach(exchange.getResponseHeaders()::set);
            boolean hasBody = !exchange.getRequestMethod().equals("HEAD") && body.length > 0;
            exchange.sendResponseHeaders(answer.code(), hasBody ? body.length : -1);
            if (hasBody) {
                exchange.getResponseBody().write(body);
            }
        } finally {
            readers.release(hasTurn ? 1 : 0);
        }
    }

    private Answer answer(String method, URI uri) {
        if (!method.equals("GET") && !method.equals("HEAD")) {
            return new Answer(405, TEXT, "this server only reads\n");
        }
        String query = requireNonNullElse(uri.getRawQuery(), "");
        if (query.length() > LONGEST_QUERY) {
            return new Answer(414, TEXT, "the query is too long\n");
        }
        return switch (uri.getPath()) {
            case "/health" -> probe(job.whyUnhealthy());
            case "/ready" -> probe(job.whyNotReady());
            case "/metrics" -> new Answer(200, "text/plain; version=0.0.4; charset=utf-8", PrometheusText.of(job));
            case "/status.json" ->
                new Answer(
                        200,
                        "application/json",
                        Json.write(overview.tables().stream()
                                .map(TableLine::toJson)
                                .toList()));
            case "/" ->
                pages.render(parameters(query))
                        .map(page -> new Answer(200, "text/html; charset=utf-8", page))
                        .orElse(new Answer(404, TEXT, "the job has no such table\n"));
            default -> new Answer(404, TEXT, "there are /, /status.json, /metrics, /health and /ready\n");
        };
    }

    private static Answer probe(Optional<String> problem) {
        return problem.map(why -> new Answer(503, TEXT, Secrets.hide(why) + "\n"))
                .orElse(new Answer(200, TEXT, "ok\n"));
    }

    private static Map<String, String> parameters(String query) {
        return Arrays.stream(StringUtils.split(query, '&'))
                .collect(toMap(
                        pair -> StringUtils.substringBefore(pair, "="),
                        pair -> URLDecoder.decode(StringUtils.substringAfter(pair, "="), UTF_8),
                        (first, last) -> last));
    }
}
