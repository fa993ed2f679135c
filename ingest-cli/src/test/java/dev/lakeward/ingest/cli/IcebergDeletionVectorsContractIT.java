package dev.lakeward.ingest.cli;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class IcebergDeletionVectorsContractIT extends UpsertSinkContract {
    IcebergDeletionVectorsContractIT() {
        super(IcebergTables.HADOOP.fixture("iceberg.table.format-version=3"));
    }
}
