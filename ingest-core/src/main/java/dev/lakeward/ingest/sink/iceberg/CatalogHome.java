package dev.lakeward.ingest.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchIcebergTableException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.hive.RuntimeMetaException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** One table's place in a catalog. */
final class CatalogHome implements TableHome {
    private final CatalogClient client;
    private final TableIdentifier identifier;
    private final @Nullable String location;
    private final @Nullable String pathUnderBase;

    /** The client that the table was last loaded with; null before that. */
    private @Nullable Catalog catalog;

    private Instant nextLoad = Instant.MAX;

    /** @param location where a new table goes; null if the catalog decides */
    CatalogHome(CatalogClient client, TableConfig table, @Nullable String location) {
        TableName name = client.ignoresCase() ? table.name().folded() : table.name();
        this.client = client;
        this.identifier = TableIdentifier.of(name.database(), name.table());
        this.location = location;
        this.pathUnderBase = table.target().path();
    }

    @Override
    public Optional<Table> load() {
        try {
            return loadWithNewestClient();
        } catch (NotAuthorizedException | ForbiddenException e) {
            client.retire(requireNonNull(catalog));
            return loadWithNewestClient();
        }
    }

    @Override
    public boolean isLoadDue() {
        return Instant.now().isAfter(nextLoad);
    }

    @Override
    public Optional<Path> commitFolder() {
        return catalog instanceof FolderCatalog folders ? Optional.of(folders.folderOf(identifier)) : Optional.empty();
    }

    @Override
    public void requireLocks(Map<String, String> properties) {
        client.requireLocks(properties);
    }

    @Override
    public Transaction create(NewTable table) {
        ensureNamespace();
        return catalog instanceof RESTCatalog rest
                ? createInAnyWay(rest, table)
                : builder(table, location).createTransaction();
    }

    @Override
    public void close() {
        if (catalog != null) {
            client.release(catalog);
            catalog = null;
        }
    }

    private Optional<Table> loadWithNewestClient() {
        Catalog newest = client.acquire();
        close();
        catalog = newest;
        try {
            Table found = newest.loadTable(identifier);
            if (!(newest instanceof RESTCatalog)) {
                return Optional.of(found);
            }
            nextLoad = VendedCredentials.renewalTime(found.io(), Instant.now());
            return Optional.of(RecheckedCommits.of(found));
        } catch (NoSuchIcebergTableException e) {
            throw Failure.fault("in the catalog, " + identifier
                    + " is not an Iceberg table; correct ingest.format, or give this table another name");
        } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return Optional.empty();
        } catch (RuntimeMetaException e) {
            // XSDB6 is Derby's code for a database that another process has open.
            if (ExceptionUtils.getStackTrace(e).contains("XSDB6")) {
                throw Failure.embeddedMetastoreInUse();
            }
            throw e;
        }
    }

    /**
     * Vendors refuse different things, and say so in words of their own. Unity takes no identifier fields. S3 Tables and
     * Glue cannot stage a creation, so there the table exists, empty, before its first commit. Glue also wants a location.
     */
    private Transaction createInAnyWay(RESTCatalog rest, NewTable table) {
        List<NewTable> variants =
                Stream.of(table, table.withKeyInProperty()).distinct().toList();
        List<Supplier<Transaction>> ways = new ArrayList<>();
        variants.forEach(variant ->
                ways.add(() -> RecheckedCommits.of(builder(variant, location).createTransaction())));
        variants.forEach(variant -> ways.add(() -> createEmpty(variant, location)));
        if (location == null) {
            variants.forEach(variant -> ways.add(() -> createEmpty(variant, proposedLocation(rest))));
        }
        RuntimeException refusal = null;
        for (Supplier<Transaction> way : ways) {
            try {
                return way.get();
            } catch (BadRequestException | IllegalArgumentException | UnsupportedOperationException e) {
                Log.trace(identifier, e);
                refusal = e;
            }
        }
        throw Failure.fault(
                "the catalog refuses to create the table; "
                        + (location == null ? "if it chooses no location, set ingest.path" : "check ingest.path"),
                requireNonNull(refusal));
    }

    private Transaction createEmpty(NewTable table, @Nullable String place) {
        return RecheckedCommits.of(builder(table, place).create()).newTransaction();
    }

    /** Under the database's location, or else under the job's base path if that is on S3. */
    private @Nullable String proposedLocation(RESTCatalog rest) {
        String database = rest.loadNamespaceMetadata(identifier.namespace()).get("location");
        if (database != null) {
            return StringUtils.removeEnd(database, "/") + "/" + identifier.name();
        }
        return pathUnderBase != null && pathUnderBase.matches("s3a?://.*")
                ? pathUnderBase.replaceFirst("^s3a:", "s3:")
                : null;
    }

    private Catalog.TableBuilder builder(NewTable table, @Nullable String place) {
        return requireNonNull(catalog)
                .buildTable(identifier, table.schema())
                .withPartitionSpec(table.spec())
                .withSortOrder(table.order())
                .withLocation(place)
                .withProperties(table.properties());
    }

    private void ensureNamespace() {
        Namespace namespace = identifier.namespace();
        // Some catalogs fail in ways of their own when several tables create one namespace at once.
        synchronized (client) {
            if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
                try {
                    namespaces.createNamespace(namespace);
                } catch (AlreadyExistsException e) {
                    Log.trace(namespace, e);
                }
            }
        }
    }
}
