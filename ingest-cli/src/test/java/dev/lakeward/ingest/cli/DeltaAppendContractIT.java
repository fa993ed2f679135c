package dev.lakeward.ingest.cli;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class DeltaAppendContractIT extends AppendSinkContract {
    DeltaAppendContractIT() {
        super(DeltaTables.fixture());
    }
}
