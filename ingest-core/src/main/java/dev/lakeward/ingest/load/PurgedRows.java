package dev.lakeward.ingest.load;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Identity;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.RowCheck;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Leaves the rows that purges have erased out of a first load. */
record PurgedRows(TableConfig config, Purges purges) {
    /** Tells of one task's rows of the source whether they were purged. Tasks get a copy. */
    record Test(String salt, List<Purges.Digests> all, StructType fields) implements Serializable {
        Predicate<Object[]> open() {
            Function<InternalRow, Optional<String>> digestOf = Identity.among(salt, all, fields);
            return cells -> digestOf.apply(new GenericInternalRow(cells)).isPresent();
        }
    }

    /** Each task has its own copy. */
    private static final class Check implements RowCheck {
        private final Test test;
        private transient @Nullable Predicate<Object[]> isPurged;

        Check(Test test) {
            this.test = test;
        }

        @Override
        public void prepare(Object[] row) {
            isPurged = isPurged != null ? isPurged : test.open();
            if (isPurged.test(row)) {
                throw new SkippedRecord();
            }
        }
    }

    /** For the digests of values that were stored as the source has them, and that a rule now hides. */
    Test beforeRules(StructType source) {
        StructType fields =
                ColumnPaths.renamed(source, config.decode().rules().columns().renames());
        return new Test(
                purges.salt(),
                purges.rows().stream()
                        .filter(this::isOfSourceValues)
                        .map(rows -> requireIn(fields, rows))
                        .toList(),
                fields);
    }

    /** For all other digests. */
    BatchPlan afterRules(BatchPlan plan) {
        StructType columns = plan.decoded().layout().columns();
        List<Purges.Digests> all =
                purges.rows().stream().filter(rows -> !isOfSourceValues(rows)).toList();
        if (all.isEmpty() || columns.isEmpty()) {
            return plan;
        }
        for (Purges.Digests rows : all) {
            boolean passTransformer = !config.transformers().isEmpty()
                    && !Names.areSame(rows.columns(), plan.decoded().layout().key());
            if (passTransformer || !rows.rules().equals(purges.rulesOf(rows.columns(), config))) {
                throw refusal(rows);
            }
        }
        return plan.checking(new Check(new Test(
                purges.salt(),
                all.stream().map(rows -> requireIn(columns, rows)).toList(),
                columns)));
    }

    private boolean isOfSourceValues(Purges.Digests rows) {
        ColumnRules rules = config.decode().rules().columns();
        return rows.rules().isEmpty()
                && config.transformers().isEmpty()
                && rows.columns().stream()
                        .map(rules::columnOf)
                        .anyMatch(column -> ColumnPaths.covers(rules.hidden(), column)
                                || (!rules.keep().isEmpty() && !ColumnPaths.covers(rules.keep(), column)));
    }

    /** The digests, with today's names of their columns. */
    private Purges.Digests requireIn(StructType fields, Purges.Digests rows) {
        List<String> columns = rows.columns().stream()
                .map(config.decode().rules().columns()::columnOf)
                .toList();
        if (columns.stream().anyMatch(column -> Names.indexOf(fields, column) < 0)) {
            throw refusal(rows);
        }
        return new Purges.Digests(columns, rows.rules(), rows.digests());
    }

    private static Failure refusal(Purges.Digests rows) {
        return Failure.fault(
                "a purge knows its rows by " + String.join(", ", rows.columns())
                        + ", which the first load now lacks, or gives through another rule or a transformer, so they could come back. Nothing was changed; restore the settings of those columns");
    }
}
