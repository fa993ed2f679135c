package dev.lakeward.ingest.batch;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.util.Log;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The changes of stored columns that a batch needs and that take a commit of their own: another name, or a type that old files lack. */
public final class ColumnChanges {
    /** The columns were changed, and the batch was not written. The table must be opened again. */
    public static final class Committed extends RuntimeException {
        Committed() {
            super("the table's columns were changed", null, false, false);
        }
    }

    private ColumnChanges() {}

    /** Commits one kind of change, names before types, and then throws {@link Committed}. */
    public static Committed commit(
            TableConfig config, Sink sink, Committer committer, StructType stored, StructType wanted) {
        boolean renames = !Arrays.equals(stored.fieldNames(), wanted.fieldNames());
        StructType next = renames ? TablePlans.renamed(config, stored) : wanted;
        List<String> changes = between(stored, next);
        Log.info(config.name(), "changes the column " + String.join(", ", changes));
        try (Write write = renames ? beginRenaming(sink, next) : sink.beginRetyping(next)) {
            committer.commit(write, Write.Commit.of(committer.lastCommitted().orElseThrow()), Accounts.Account.EMPTY);
        } catch (Exception e) {
            BadValue misfit = ExceptionUtils.throwableOfType(e, BadValue.class);
            if (misfit == null) {
                throw e;
            }
            throw Failure.fault(
                    "cannot change the column " + String.join(", ", changes) + ", because of a stored "
                            + (config.decode().rules().columns().mayHideValues() ? misfit.withoutValues() : misfit)
                                    .getMessage()
                            + ". Nothing was changed; choose a type that holds all values with ingest.columns.type, such as string");
        }
        return new Committed();
    }

    /** Words each column that has another name or type. */
    public static List<String> between(StructType stored, StructType next) {
        return IntStream.range(0, stored.size())
                .filter(i -> !stored.fields()[i].name().equals(next.fields()[i].name())
                        || !DataType.equalsIgnoreNullability(
                                stored.fields()[i].dataType(), next.fields()[i].dataType()))
                .mapToObj(i -> describe(stored.fields()[i]) + " to " + describe(next.fields()[i]))
                .toList();
    }

    private static Write beginRenaming(Sink sink, StructType columns) {
        return sink.beginRenaming(columns)
                .orElseThrow(
                        () -> Failure.fault(
                                "ingest.columns.rename gives a stored column another name, which a "
                                        + sink.state().format()
                                        + " table cannot do. Nothing was written; turn the rename around, so that the field gets the name of the column"));
    }

    private static String describe(StructField column) {
        return column.name() + " " + StringUtils.abbreviate(column.dataType().catalogString(), 200);
    }
}
