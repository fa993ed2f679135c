package dev.lakeward.ingest.route;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.position.Topics;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a task needs to find where its records go.
 *
 * @param unusable why the records that name these schemas cannot be read now
 * @param sql null if the rule names a field or a header
 * @param eventTime null if Kafka's timestamps tell how far a table has come
 * @param rowsMove whether a change in a database can give a row another value
 * @param appliesChanges whether the home table follows the rows of a database
 */
record RouteSpec(
        RouteRule rule,
        KafkaConfig kafka,
        Topics topics,
        KnownSchemas known,
        Map<SchemaRef, String> unusable,
        ColumnRules columns,
        @Nullable RecordSql sql,
        @Nullable RecordSql eventTime,
        boolean rowsMove,
        boolean appliesChanges)
        implements Serializable {
    /** Only then can SQL give a tombstone the value that its key's records had. */
    boolean readsOnlyKafkaColumns() {
        return sql != null
                && sql.inputs().stream()
                        .allMatch(path ->
                                path.get(0).startsWith("_kafka_") || path.get(0).equals(Topics.COLUMN));
    }
}
