package dev.lakeward.ingest.cli;

class DeltaAppendContractIT extends AppendSinkContract {
    DeltaAppendContractIT() {
        super(DeltaTables.fixture());
    }
}
