package dev.lakeward.ingest.cli;

/** Rows for a first load, as another engine leaves them. */
final class Exports {
    private Exports() {}

    /** Writes the query's rows as so many Parquet files, and returns the settings that load them. */
    static String parquet(Lake lake, String query, int files) {
        String folder = lake.folder.resolve("export").toString();
        Stack.SPARK.sql(query).repartition(files).write().mode("overwrite").parquet(folder);
        return "ingest.initial.format=parquet\ningest.initial.path=" + folder;
    }

    /** Like {@link #parquet}, for rows of an id and a value. */
    static String values(Lake lake, String rows) {
        return parquet(lake, "SELECT * FROM VALUES " + rows + " AS t(id, v)", 1);
    }

    /** Like {@link #values}, for rows that end with their ordering field. */
    static String ranked(Lake lake, String rows) {
        return "ingest.source.ordering.field=rank\n"
                + parquet(lake, "SELECT * FROM VALUES " + rows + " AS t(id, v, rank)", 2);
    }
}
