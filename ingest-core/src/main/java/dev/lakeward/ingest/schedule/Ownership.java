package dev.lakeward.ingest.schedule;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import java.util.Optional;

/** Whether this process may write its tables now. Any thread may ask. */
public interface Ownership {
    /** That of a job which shares no table. */
    Ownership SOLE = new Ownership() {
        @Override
        public Optional<String> objection(TableConfig table) {
            return Optional.empty();
        }

        @Override
        public boolean excuses(Failure failure) {
            return false;
        }
    };

    /** Why another instance may have the table; empty if this one has it. */
    Optional<String> objection(TableConfig table);

    /** Whether a failure comes of a table changing hands, so that it says nothing about the table. */
    boolean excuses(Failure failure);
}
