package dev.lakeward.ingest.cli;

import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class HudiAppendContractIT extends AppendSinkContract {
    HudiAppendContractIT() {
        super(new FormatFixture(List.of("ingest.format=hudi"), Lake::hudi));
    }
}
