package dev.lakeward.ingest.cli;

import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class HudiMergeOnReadContractIT extends UpsertSinkContract {
    HudiMergeOnReadContractIT() {
        super(new FormatFixture(List.of("ingest.table.type=MERGE_ON_READ"), Lake::hudi));
    }
}
