package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.table.KnownTable;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.util.Log;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** What one sink knows of its table: Iceberg's handle, if the table exists, and its shape. */
final class OpenedTable extends KnownTable<IcebergCommit> {
    private final TableHome home;
    private @Nullable Table table;
    /** The shape that the pipeline believes the table to have; null if it knows of no table. */
    private @Nullable TableShape shape;

    OpenedTable(TableHome home, WorkFolder folder, @Nullable Table table) {
        super(folder);
        this.home = home;
        this.table = table;
        storedCommit().ifPresent(this::committed);
        this.shape = table().map(TableShape::of).orElse(null);
    }

    TableHome home() {
        return home;
    }

    Optional<Table> table() {
        return Optional.ofNullable(table);
    }

    void evolved(Table committed) {
        shape = TableShape.of(committed);
    }

    @Override
    public boolean wasAltered() {
        return !table().map(TableShape::of).equals(Optional.ofNullable(shape));
    }

    /** False only if the catalog shows that no commit of Lakeward's has followed this sink's last. */
    boolean mayHaveLaterCommit() {
        try {
            refresh();
            return succession() == Succession.OVERTAKEN;
        } catch (RuntimeException e) {
            Log.trace(folder().root(), e);
            return true;
        }
    }

    @Override
    public void refresh() {
        if (table != null && !home.isLoadDue()) {
            try {
                table.refresh();
                return;
            } catch (NoSuchTableException
                    | ValidationException
                    | IllegalStateException
                    | NotAuthorizedException
                    | ForbiddenException e) {
                // The table was dropped, restored or replaced, or its token has expired. A handle outlasts none of
                // those.
                Log.trace(table.name(), e);
            }
        }
        table = home.load().orElse(null);
    }

    @Override
    public Optional<IcebergCommit> storedCommit() {
        Optional<StoredCommits.Last> inTable = table().flatMap(StoredCommits::read);
        if (inTable.isEmpty()) {
            return folder().starts()
                    .readNewest()
                    .map(json -> IcebergCommit.read(json, folder().starts().folder()));
        }
        return inTable.filter(found -> !found.isUndone()).map(StoredCommits.Last::commit);
    }

    @Override
    protected String location() {
        return table().map(Table::location).orElse(folder().root().toString());
    }
}
