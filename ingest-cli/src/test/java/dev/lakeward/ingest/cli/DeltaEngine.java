package dev.lakeward.ingest.cli;

import io.delta.exceptions.DeltaConcurrentModificationException;

/** delta-spark. */
record DeltaEngine(Lake lake, String name) implements SecondEngine {
    @Override
    public void compact() {
        tolerateConflict("OPTIMIZE <" + name + ">");
    }

    /** A VACUUM of the last hours would take the files of the job's next commit, as Delta warns, so this only writes a checkpoint. */
    @Override
    public void expire() {
        DeltaTables.checkpoint(lake, name);
    }

    @Override
    public void alter() {
        int columns = DeltaTables.sql(lake, "SHOW COLUMNS IN <" + name + ">").size();
        tolerateConflict("ALTER TABLE <" + name + "> ADD COLUMN " + COLUMN + columns + " STRING AFTER id");
    }

    /** The job may commit first, as it may before any real engine. */
    private void tolerateConflict(String statement) {
        try {
            DeltaTables.sql(lake, statement);
        } catch (DeltaConcurrentModificationException e) {
            System.out.println("Chaos: the second engine lost to the job in " + name);
        }
    }
}
