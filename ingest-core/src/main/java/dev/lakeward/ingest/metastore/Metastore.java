package dev.lakeward.ingest.metastore;

import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.schema.Widening;
import dev.lakeward.ingest.sink.file.FileFormat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.types.StructType;
import org.apache.thrift.TException;

/** A Hive metastore of any version from 1.2 to 4.0, or the catalog of a site's client factory. Every change is safe to repeat. */
public final class Metastore implements AutoCloseable {
    /** The value that stands for NULL in a partition. */
    public static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

    private static final int PARTITIONS_PER_CALL = 300;

    private final MetastoreConnection connection;

    public Metastore(MetastoreConfig config, Configuration hadoop) {
        this.connection = new MetastoreConnection(config, hadoop);
    }

    /**
     * Looks a table up. It throws a failure for a table that Lakeward cannot write, such as a view or an ACID table.
     */
    public Optional<HiveTable> table(TableName name) {
        return find(name).map(HiveTableMapper::read);
    }

    public void requireReachable() {
        connection.call("list the databases", catalog -> catalog.client().getAllDatabases());
    }

    /** Creates the table and its database, or gives the table the columns and wider types that it lacks. */
    public void ensure(TableName name, HiveTable wanted) {
        connection.call("create or change " + name, catalog -> {
            Optional<Table> found = catalog.table(name.folded());
            if (found.isPresent()) {
                evolve(catalog, found.get(), wanted.columns());
            } else {
                catalog.ensureDatabase(name.folded().database());
                catalog.client().createTable(HiveTableMapper.describe(name.folded(), wanted));
            }
            return true;
        });
    }

    /** Where a table of one of Spark's data sources is. It throws a failure for a table of another provider. */
    public Optional<String> dataSourceLocation(TableName name, String provider) {
        return find(name).map(table -> DataSourceTables.locationOf(table, provider));
    }

    /** Registers a table of one of Spark's data sources, and its database, unless they exist. */
    public void ensureDataSource(TableName name, String provider, String location) {
        connection.call("create " + name, catalog -> {
            if (catalog.table(name.folded()).isEmpty()) {
                catalog.ensureDatabase(name.folded().database());
                catalog.client().createTable(DataSourceTables.describe(name.folded(), provider, location));
            }
            return true;
        });
    }

    /** Gives the table's columns, if it exists, the types that its files have been rewritten in. */
    public void retype(TableName name, StructType columns) {
        connection.call("change the columns of " + name, catalog -> {
            Optional<Table> found = catalog.table(name.folded());
            if (found.isPresent()) {
                change(catalog, found.get(), HiveTableMapper.read(found.get()).columnsTypedAs(columns));
            }
            return true;
        });
    }

    /** Lets another client change columns whose new types the metastore refuses, as {@link ColumnChange} describes. It
     * drops them from those of the tables that are at this location, with the parameter that says that a table is up to date. If the change then fails, the tables get their columns back.
     */
    public void changeWithoutColumns(
            List<TableName> names, Path location, List<String> columns, String upToDateParameter, Runnable change) {
        List<Table> tables = names.stream()
                .flatMap(name -> find(name).stream())
                .filter(table -> isAt(table, location))
                .toList();
        try {
            for (Table table : tables) {
                Table shortened = ColumnChange.withoutColumnsFrom(table, columns);
                shortened.getParameters().remove(upToDateParameter);
                alter(shortened);
            }
            change.run();
        } catch (RuntimeException e) {
            tables.forEach(table -> restore(table, e));
            throw e;
        }
        names.forEach(name -> edit(name, ColumnChange::restoreComments));
    }

    public void markPartitionsRegistered(TableName name) {
        edit(name, table -> table.getParameters().remove(HiveTableMapper.PARTITIONS_PENDING) != null);
    }

    /**
     * Sets the parameters that other engines need to read the table, where they are missing or wrong.
     *
     * @param hasNoDataInSubfolders is asked only of an unpartitioned table that Impala would list recursively
     */
    public void keepReadable(TableName name, BooleanSupplier hasNoDataInSubfolders) {
        // The folder is listed outside any call, so that slow storage does not hold the connection.
        boolean stopsRecursion =
                find(name).filter(HiveTableMapper::isListedRecursively).isPresent()
                        && hasNoDataInSubfolders.getAsBoolean();
        edit(name, table -> {
            Map<String, String> before = new HashMap<>(table.getParameters());
            SparkSchema.respellPartitions(table.getParameters());
            if (stopsRecursion) {
                table.putToParameters(HiveTableMapper.NO_RECURSIVE_LISTING, "true");
            }
            return !before.equals(table.getParameters());
        });
    }

    /** Removes the statistics of the table, if it exists, and of these partitions. It changes nothing where there are none. */
    public void removeStatistics(TableName name, List<String> columns, Collection<List<String>> partitions) {
        edit(name, table -> Statistics.remove(table.getParameters()));
        for (Partition partition : byValues(name, columns, partitions)) {
            if (Statistics.remove(partition.getParameters())) {
                connection.call("change a partition of " + name, catalog -> {
                    catalog.alter(partition);
                    return true;
                });
            }
        }
    }

    /** The locations of those of the partitions that exist. A metastore may also answer with partitions that it cannot tell from these. */
    public Map<List<String>, String> locations(
            TableName name, FileFormat format, List<String> columns, Collection<List<String>> partitions) {
        List<Partition> found = byValues(name, columns, partitions);
        for (Partition partition : found) {
            if (HiveTableMapper.format(partition.getSd(), "partition " + partition.getValues() + " of " + name)
                    != format) {
                throw Failure.fault("partition " + partition.getValues() + " is not stored as " + format
                        + ", as its table is; convert it");
            }
        }
        return locations(found);
    }

    /** Returns every partition's location. That is slow for a big table, so a usual batch never asks. */
    public Map<List<String>, String> locations(TableName name) {
        TableName folded = name.folded();
        List<String> names = connection.call(
                "list the partitions of " + name,
                catalog -> catalog.client().listPartitionNames(folded.database(), folded.table(), (short) -1));
        return locations(byNames(name, names));
    }

    /** The values of {@link #locations(TableName)}. */
    public List<String> allLocations(TableName name) {
        return List.copyOf(locations(name).values());
    }

    public void addPartitions(TableName name, Map<List<String>, String> locations) {
        for (List<List<String>> some : ListUtils.partition(List.copyOf(locations.keySet()), PARTITIONS_PER_CALL)) {
            connection.call("add partitions to " + name, catalog -> {
                Table table = catalog.table(name.folded())
                        .orElseThrow(() ->
                                Failure.outage(name + " was dropped from the metastore while it was being written"));
                List<Partition> partitions = new ArrayList<>();
                for (List<String> values : some) {
                    StorageDescriptor storage = table.getSd().deepCopy();
                    storage.setLocation(locations.get(values));
                    partitions.add(new Partition(
                            values, table.getDbName(), table.getTableName(), 0, 0, storage, Statistics.unknown()));
                }
                catalog.client().add_partitions(partitions, /* ifNotExists= */ true, /* needResults= */ false);
                return true;
            });
        }
    }

    /** Drops those of the partitions that exist, and leaves their folders alone. */
    public void dropPartitions(TableName name, List<List<String>> partitions) {
        for (List<String> values : partitions) {
            connection.call("drop a partition of " + name, catalog -> {
                try {
                    return catalog.client()
                            .dropPartition(
                                    name.folded().database(), name.folded().table(), values, /* deleteData= */ false);
                } catch (NoSuchObjectException e) {
                    return false;
                }
            });
        }
    }

    @Override
    public void close() {
        connection.close();
    }

    private Optional<Table> find(TableName name) {
        return connection.call("look up " + name, catalog -> catalog.table(name.folded()));
    }

    /** Edits the table, if it exists, and stores it if the edit answers that it changed something. */
    private void edit(TableName name, Predicate<Table> edit) {
        connection.call("change " + name, catalog -> {
            Optional<Table> changed = catalog.table(name.folded()).filter(edit);
            if (changed.isPresent()) {
                catalog.alter(changed.get());
            }
            return true;
        });
    }

    private void alter(Table table) {
        connection.call("change " + table.getDbName() + "." + table.getTableName(), catalog -> {
            catalog.alter(table);
            return true;
        });
    }

    private void restore(Table table, RuntimeException cause) {
        try {
            alter(table);
        } catch (Failure e) {
            cause.addSuppressed(e);
        }
    }

    private List<Partition> byValues(TableName name, List<String> columns, Collection<List<String>> partitions) {
        return byNames(
                name,
                partitions.stream()
                        .map(values -> FileUtils.makePartName(columns, values))
                        .toList());
    }

    private List<Partition> byNames(TableName name, List<String> names) {
        TableName folded = name.folded();
        List<Partition> found = new ArrayList<>();
        for (List<String> some : ListUtils.partition(names, PARTITIONS_PER_CALL)) {
            found.addAll(connection.call(
                    "look up partitions of " + name,
                    catalog -> catalog.client().getPartitionsByNames(folded.database(), folded.table(), some)));
        }
        return found;
    }

    private static Map<List<String>, String> locations(List<Partition> partitions) {
        return partitions.stream()
                .collect(toMap(
                        Partition::getValues, partition -> partition.getSd().getLocation(), (first, second) -> first));
    }

    private static boolean isAt(Table table, Path location) {
        return location.toUri()
                .getPath()
                .equals(new Path(table.getSd().getLocation()).toUri().getPath());
    }

    private static void evolve(Catalog catalog, Table table, StructType columns) throws TException {
        HiveTable known = HiveTableMapper.read(table);
        Widening widening = known.createdByLakeward() ? known.format().widening() : Widening.NONE;
        change(
                catalog,
                table,
                SchemaEvolution.evolve(known.columns(), List.of(columns), EvolutionPolicy.ADD, widening));
    }

    private static void change(Catalog catalog, Table table, StructType columns) throws TException {
        Table changed = HiveTableMapper.withColumns(table, columns);
        if (!changed.getSd().getCols().equals(table.getSd().getCols())) {
            ColumnChange.apply(catalog, table, changed);
        }
    }
}
