package dev.lakeward.ingest.cli;

import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.iceberg.types.Types;

/** Iceberg's own Spark actions. */
record IcebergEngine(Lake lake, String name) implements SecondEngine {
    @Override
    public void compact() {
        tolerateConflict(() -> actions()
                .rewriteDataFiles(table())
                .option("rewrite-all", "true")
                .execute());
    }

    @Override
    public void expire() {
        tolerateConflict(() -> actions()
                .expireSnapshots(table())
                .expireOlderThan(System.currentTimeMillis())
                .retainLast(1)
                .execute());
    }

    /**
     * Adds a column and swaps two, so that values that were written by their place would show. A metastore lets only columns of one
     * type change places.
     */
    @Override
    public void alter() {
        Table table = table();
        List<Types.NestedField> columns = table.schema().columns();
        tolerateConflict(() -> table.updateSchema()
                .addColumn(COLUMN + columns.size(), Types.StringType.get())
                .moveAfter(
                        columns.get(columns.indexOf(table.schema().findField("id")) + 2)
                                .name(),
                        "id")
                .commit());
    }

    private Table table() {
        return IcebergTables.HIVE.table(lake, name);
    }

    private SparkActions actions() {
        return SparkActions.get(IcebergTables.HIVE.session(lake));
    }

    /** The job may commit first, as it may before any real engine. */
    private void tolerateConflict(Runnable change) {
        try {
            change.run();
        } catch (RuntimeException e) {
            if (ExceptionUtils.indexOfType(e, CommitFailedException.class) < 0
                    && ExceptionUtils.indexOfType(e, ValidationException.class) < 0) {
                throw e;
            }
            System.out.println("Chaos: the second engine lost to the job in " + name);
        }
    }
}
