package dev.lakeward.ingest.cli;

class DeltaDeletionVectorsContractIT extends UpsertSinkContract {
    DeltaDeletionVectorsContractIT() {
        super(DeltaTables.fixture());
    }
}
