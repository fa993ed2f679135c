package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.sink.Sink;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A table that is open for reading, at the position of its sink's state.
 *
 * @param topic Kafka as it was just after the position was read
 * @param letters its dead letters, whose partitions have the numbers that its topics give them; empty if it has none
 * @param discover looks up the schemas of the first records of some ranges
 * @param share gives a routed table's records among some ranges; it gives nothing for any other table
 */
public record AuditedTable(
        TableConfig config,
        Sink sink,
        TablePlans plans,
        KafkaCluster kafka,
        TopicState topic,
        Optional<Dataset<Row>> letters,
        Consumer<List<OffsetRange>> discover,
        Function<List<OffsetRange>, Optional<Share>> share) {}
