package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Purges;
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
import org.apache.hadoop.fs.Path;

/**
 * A table that is open for reading, at the position of its sink's state.
 *
 * @param topic Kafka as it was just after the position was read
 * @param letters the files of its dead letters
 * @param discover looks up the schemas of the first records of some ranges
 * @param share gives a routed table's records among some ranges; it gives nothing for any other table
 */
public record AuditedTable(
        TableConfig config,
        Sink sink,
        TablePlans plans,
        KafkaCluster kafka,
        TopicState topic,
        List<Path> letters,
        Purges purges,
        Consumer<List<OffsetRange>> discover,
        Function<List<OffsetRange>, Optional<Share>> share) {}
