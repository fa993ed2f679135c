package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.metastore.Metastore;
import org.jspecify.annotations.Nullable;
import org.apache.hadoop.fs.Path;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.config.TableConfig;
/**
 * Where a table is, and in what format.
 *
 * @param metastore null where sync is off
 * @param ownColumns false where the user made the table
 */
record TableSite(Storage storage, Path location, TableConfig.Format format, @Nullable Metastore metastore, boolean ownColumns) {}
