package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.SettingCatalog;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.sink.TableFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every declared setting: those that all tables share, and then those of each table format. */
public final class Settings {
    private static final List<Section> SECTIONS = Stream.concat(
                    Stream.of(
                            JobSettings.SECTION,
                            ServiceSettings.SECTION,
                            SourceSettings.SECTION,
                            SchemaSettings.SECTION,
                            DebeziumSettings.SECTION,
                            RowSettings.SECTION,
                            RouteSettings.SECTION,
                            TimeSettings.SECTION,
                            FormatChoice.SECTION,
                            TableSettings.SECTION,
                            LifeSettings.SECTION),
                    TableFormats.ALL.stream().map(TableFormat::settings))
            .toList();

    static final SettingCatalog CATALOG = new SettingCatalog(SECTIONS);

    private Settings() {}

    public static List<Setting<?>> all() {
        return CATALOG.all();
    }

    /** The settings by the title of their section. */
    public static Map<String, List<Setting<?>>> sections() {
        Map<String, List<Setting<?>>> byTitle = new LinkedHashMap<>();
        SECTIONS.stream()
                .filter(section -> !section.settings().isEmpty())
                .forEach(section -> byTitle.computeIfAbsent(section.title(), title -> new ArrayList<>())
                        .addAll(section.settings()));
        return byTitle;
    }

    public static Optional<Setting<?>> find(String key) {
        return CATALOG.find(key);
    }
}
