package dev.lakeward.ingest.config;

import java.util.ArrayList;
import java.util.List;

/** Collects declarations in the order in which they are written, which is the order of the reference page. */
final class Section {
    private final List<Setting<?>> settings = new ArrayList<>();

    <T> Setting<T> add(Setting<T> setting) {
        settings.add(setting);
        return setting;
    }

    List<Setting<?>> declared() {
        return List.copyOf(settings);
    }
}
