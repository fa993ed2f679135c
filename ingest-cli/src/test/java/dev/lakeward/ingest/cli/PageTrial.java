package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The status page in a real browser. It leaves its screenshots in {@code target/screenshots}. */
class PageTrial {
    private static final List<String> WELL = List.of("addresses", "carts", "customers", "products", "reviews");
    private static final String NAMES = "tbody th a";
    private static final String MARKUP = "<img src=x onerror=document.title=1>";

    private final Lake lake = new Lake("shop", Stack.ROOT)
            .common(
                    "ingest.http.port=0",
                    "ingest.reload.interval=1s",
                    "ingest.source=json",
                    "ingest.columns.type=total:int",
                    "ingest.source.limit=2000");
    private final Path pictures = Child.home().resolve("target/screenshots");

    @Test
    void aPersonOnCallFindsTheTroubleOnAnyScreen() throws IOException {
        Files.createDirectories(pictures);
        WELL.forEach(table -> send(lake.table(table), table, 3));
        send(
                lake.table("orders", "ingest.error.policy=NOOP")
                        .sendText("orders", "{'total': 'n/a'}", "{'total': 'free'}"),
                "orders",
                15_500);
        send(lake.table("payments").sendText("payments", "{'total': 'twelve'}"), "payments", 1840);
        lake.table("returns").run("pause", "--tables", lake.name("returns")).succeeds();
        try (Running job = lake.start("--continuous", "--props", relativeProps())) {
            Site site = Site.of(job);
            job.awaitLog("shop.orders,0:15502");
            job.awaitLog("ERROR shop.payments");
            onADesk(site, job);
            onAPhoneWithNoScript(site);
        }
    }

    private void onADesk(Site site, Running job) {
        try (Browser browser = new Browser(lake.folder, 1200, 700, true)) {
            browser.open(site.url());
            assertThat(browser.texts(NAMES)).startsWith("shop.payments", "shop.orders", "shop.returns");
            assertThat(browser.texts("tbody.bad code").get(0)).startsWith("ingest check --props");
            assertThat(browser.evaluate(
                                    "performance.getEntriesByType('resource').every(entry => entry.name.startsWith(location.origin))")
                            .asBoolean())
                    .isTrue();
            browser.photograph(pictures.resolve("status-page.png"));

            lake.table("wrong", "ingest.format=" + MARKUP);
            job.awaitThat(() -> browser.texts(".reason").stream().anyMatch(reason -> reason.contains(MARKUP)));
            assertThat(browser.texts("img")).isEmpty();

            browser.type("input[type=search]", "ORD");
            job.awaitThat(() -> browser.texts(NAMES).contains("shop.orders")
                    && !browser.texts(NAMES).contains("shop.carts"));
            browser.click("a[href='?table=shop.orders']");
            job.awaitThat(() -> browser.texts("svg").size() == 2);
            assertThat(browser.texts("figcaption"))
                    .containsExactly("Rows at most 2,000", "Lag after the commit at most 13,502");
            assertThat(browser.texts("td.reason"))
                    .singleElement()
                    .asString()
                    .contains("field total")
                    .doesNotContain("n/a");
            browser.photograph(pictures.resolve("table.png"));
        }
    }

    private void onAPhoneWithNoScript(Site site) {
        try (Browser browser = new Browser(lake.folder, 390, 844, false)) {
            for (String page : List.of("?table=shop.orders", "")) {
                browser.open(site.url() + page);
                assertThat(browser.evaluate("document.documentElement.scrollWidth")
                                .asInt())
                        .isEqualTo(390);
                browser.photograph(pictures.resolve(page.isEmpty() ? "phone.png" : "phone-table.png"));
            }
            assertThat(browser.texts("meta[http-equiv=refresh]")).hasSize(1);
            browser.click("th.table a");
            Unchecked.until("it is sorted", () -> browser.texts(NAMES).get(0).equals("shop.addresses"));
            browser.type("input[type=search]", "paused");
            browser.click("button");
            Unchecked.until("it has searched", () -> browser.texts(NAMES).equals(List.of("shop.returns")));
        }
    }

    /** The page shows this path, so it is a short one. */
    private String relativeProps() throws IOException {
        Path link = Path.of("conf");
        Files.deleteIfExists(link);
        return Files.createSymbolicLink(link, lake.folder)
                .resolve("common.properties")
                .toString();
    }

    private static void send(Lake lake, String table, int records) {
        lake.sendText(
                table,
                IntStream.range(0, records)
                        .mapToObj(total -> "{'total': " + total + "}")
                        .toArray(String[]::new));
    }
}
