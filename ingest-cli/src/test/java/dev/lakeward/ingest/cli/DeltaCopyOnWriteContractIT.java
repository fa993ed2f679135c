package dev.lakeward.ingest.cli;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class DeltaCopyOnWriteContractIT extends UpsertSinkContract {
    DeltaCopyOnWriteContractIT() {
        super(DeltaTables.fixture("delta.table.delta.enableDeletionVectors=false"));
    }
}
