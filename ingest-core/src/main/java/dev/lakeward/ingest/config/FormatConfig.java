package dev.lakeward.ingest.config;

/** The settings of one table format. Each format has its own record of them, which only that format reads. */
public interface FormatConfig {
    /** A value of {@code ingest.format} that selects the format. */
    String formatName();

    /** These settings for a table that is about to be changed to fit them, so that it is not refused for contradicting them. */
    default FormatConfig asFound() {
        return this;
    }

    /** These settings for a table that lies in its folder and in no catalog, and gets no maintenance. */
    default FormatConfig asDraft() {
        return this;
    }
}
