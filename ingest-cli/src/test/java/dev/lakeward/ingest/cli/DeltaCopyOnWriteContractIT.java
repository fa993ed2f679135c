package dev.lakeward.ingest.cli;

class DeltaCopyOnWriteContractIT extends UpsertSinkContract {
    DeltaCopyOnWriteContractIT() {
        super(DeltaTables.fixture("delta.table.delta.enableDeletionVectors=false"));
    }
}
