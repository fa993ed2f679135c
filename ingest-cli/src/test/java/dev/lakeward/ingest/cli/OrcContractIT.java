package dev.lakeward.ingest.cli;

import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class OrcContractIT extends AppendSinkContract {
    OrcContractIT() {
        super(new FormatFixture(List.of("ingest.format=orc"), Lake::select));
    }
}
