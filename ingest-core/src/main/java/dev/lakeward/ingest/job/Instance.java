package dev.lakeward.ingest.job;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.group.Membership;
import dev.lakeward.ingest.group.Tenure;
import dev.lakeward.ingest.schedule.Ownership;
import java.util.Optional;

/** A job as one of several that share their tables. */
record Instance(Membership membership) implements Ownership, AutoCloseable {
    Tenure tenure() {
        return membership.tenure();
    }

    /** The name by which the group knows the table, and all that are routed from its home. */
    static String nameInGroup(TableConfig table) {
        return table.home().folded().toString();
    }

    @Override
    public Optional<String> objection(TableConfig table) {
        return tenure().mayWrite(nameInGroup(table))
                ? Optional.empty()
                : Optional.of(
                        "it is not written, because " + membership.problem().orElse("another instance has it"));
    }

    /** The instance that had the table may get its last commit in after this one has opened it. */
    @Override
    public boolean excuses(Failure failure) {
        return failure.isFenced() || tenure().hasJustWoken();
    }

    @Override
    public void close() {
        membership.close();
    }
}
