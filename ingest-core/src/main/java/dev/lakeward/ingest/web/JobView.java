package dev.lakeward.ingest.web;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.monitor.TableStats;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A running job, as its server sees it. No method blocks or touches storage. */
public interface JobView {
    /** What only a restart can mend; empty if nothing. */
    Optional<String> whyUnhealthy();

    /** Empty from when the job can write tables until it begins to stop. */
    Optional<String> whyNotReady();

    /** All tables of its configuration, by their folded names. */
    Map<TableName, TableSetup> configured();

    /** The tables that it runs itself. */
    List<TableStats> own();

    /** How many instances share the tables; 0 while it has not joined them. */
    int instances();

    /** Whether other instances may run some of the tables. */
    boolean isInGroup();
}
