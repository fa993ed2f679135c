package dev.lakeward.ingest.config.spec;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** A set of declared settings, which finds each by any of its spellings. */
public final class SettingCatalog {
    private final List<Setting<?>> settings;
    private final Map<String, Setting<?>> bySpelling = new HashMap<>();

    public SettingCatalog(List<Section> sections) {
        settings = sections.stream()
                .flatMap(section -> section.settings().stream())
                .toList();
        settings.forEach(setting -> setting.spellings().forEach(spelling -> bySpelling.put(spelling, setting)));
    }

    public List<Setting<?>> all() {
        return settings;
    }

    /** Whether the key is one of a family, which a setting whose own key ends in a star stands for. */
    public boolean isOfFamily(String foldedKey) {
        return settings.stream()
                .map(Setting::key)
                .anyMatch(key -> key.endsWith(".*") && foldedKey.startsWith(StringUtils.removeEnd(key, "*")));
    }

    public Optional<Setting<?>> find(String key) {
        return Optional.ofNullable(bySpelling.get(key.toLowerCase(Locale.ROOT)));
    }
}
