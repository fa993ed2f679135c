package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Broker;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.IcebergConnect;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Iceberg's Kafka Connect sink, set up for a load. */
record ConnectSink(IcebergConnect program) {
    static final String NAME = "Iceberg's Connect sink";

    /** Fetches and builds it the first time. */
    static ConnectSink install() {
        return new ConnectSink(IcebergConnect.install());
    }

    /** Appends to the tables that {@link PeerTables#create} has made, until it is killed. */
    Child start(Path folder, Broker broker, Load load, int commitSeconds) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "topics", String.join(",", load.topics()),
                "iceberg.control.commit.interval-ms", Integer.toString(commitSeconds * 1000)));
        if (load.shape().isJson()) {
            settings.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
            settings.put("value.converter.schemas.enable", "false");
        } else {
            settings.put("value.converter.schema", load.shape().schema().toString());
        }
        if (load.shape() == Shape.ROUTED) {
            settings.put("iceberg.tables.dynamic-enabled", "true");
            settings.put("iceberg.tables.route-field", "status");
        } else if (load.topics().size() == 1) {
            settings.put("iceberg.tables", "bench." + load.topic());
        } else {
            settings.put("value.converter.database", "bench");
            settings.put("iceberg.tables.dynamic-enabled", "true");
            settings.put("iceberg.tables.route-field", "_table");
        }
        return program.start(folder, broker, settings);
    }
}
