package dev.lakeward.ingest.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RouteLogTest {
    @TempDir
    private Path lake;

    @Test
    void aListOfVersion1OpensAndAStaleWriterAddsNothingToIt() throws IOException {
        Path folder = Files.createDirectories(lake.resolve("_routes/web.events"));
        Files.writeString(folder.resolve("0.json"), IOUtils.resourceToString("/stored/routes-v1.json", UTF_8));
        RouteLog log = new RouteLog(new Storage(new Configuration()), lake.toString(), TableName.parse("web.events"));
        Route stored = log.read().all().get(0);
        assertThat(List.of(
                        stored.table().toString(), stored.value(), stored.from().toString(), stored.firstRecord()))
                .containsExactly("web.events_page_view", "Page-View", "events,0:5", new OffsetRange(0, 7, 8));

        Route next = new Route(TableName.parse("web.events_buy"), "buy", stored.from(), new OffsetRange(0, 9, 10));
        log.add(RouteLog.Routes.NONE, "", List.of(next));
        assertThat(log.read().all()).containsExactly(stored);
        log.add(log.read(), "", List.of(next));
        assertThat(log.read().all()).containsExactly(stored, next);
    }
}
