package dev.lakeward.ingest.batch;

/** A batch has more bytes than memory allows, and nothing was committed. {@link BatchWriter#mostRecords} now gives a shorter one. */
public final class BatchTooLarge extends RuntimeException {
    public BatchTooLarge() {
        super("the batch is too large", null, false, false);
    }
}
