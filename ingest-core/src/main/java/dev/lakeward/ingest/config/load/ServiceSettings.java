package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.ValueType;
import dev.lakeward.ingest.config.spec.Values;
import java.time.Duration;

/** Settings of a job that runs as a service. */
final class ServiceSettings {
    static final Section SECTION = new Section("Instances and HTTP");

    static final Setting<String> GROUP = SECTION.add(Setting.of(
                    "ingest.instances.group",
                    ValueType.TEXT,
                    null,
                    "Continuous jobs with one name share the tables, through the Kafka group of that name.")
            .forJob());
    static final Setting<Duration> TIMEOUT = SECTION.add(Setting.of(
                    "ingest.instances.timeout",
                    ValueType.DURATION,
                    "20s",
                    "How long an instance may be silent before the others take its tables.")
            .forJob());

    static final Setting<Long> PORT = SECTION.add(Setting.of(
                    "ingest.http.port",
                    ValueType.number(0, 65_535),
                    null,
                    "The port of the probes, the metrics and the status page. `0` takes a free one.")
            .forJob());
    static final Setting<String> HOST = SECTION.add(Setting.of(
                    "ingest.http.host",
                    ValueType.TEXT,
                    "127.0.0.1",
                    "The address that it listens on. `0.0.0.0` means all.")
            .forJob());

    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(6);
    private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(30);

    private ServiceSettings() {}

    static ServiceConfig read(Values values) {
        return new ServiceConfig(
                values.given(GROUP).map(name -> group(name, values)).orElse(null),
                values.given(PORT)
                        .map(port -> new ServiceConfig.Http(values.get(HOST), port.intValue()))
                        .orElse(null));
    }

    private static ServiceConfig.Group group(String name, Values values) {
        if (!values.isSet(SourceSettings.BROKERS)) {
            values.refuse(GROUP, "the group needs bootstrap.servers in the common file");
        }
        if (values.get(SourceSettings.COPY_OFFSETS) && name.equals(values.orNull(SourceSettings.GROUP))) {
            values.refuse(
                    GROUP,
                    "it is also the group.id, and Kafka takes no copied offsets for a group that has members; choose another name");
        }
        Duration timeout = values.get(TIMEOUT);
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            values.refuse(TIMEOUT, "expected from 6s to 30m, as Kafka's brokers do");
        }
        return new ServiceConfig.Group(name, timeout, SourceReader.kafka(values));
    }
}
