package dev.lakeward.ingest.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a table does about errors.
 *
 * @param maxBadShare null if the user has set none
 * @param lettersKeepPrivate whether a dead letter holds its record even if rules hide some of its values
 * @param deadLetters this table's folder; null where there is no base path, so that it lies inside the table
 * @param lettersExpiry null if dead letters are kept for good
 */
public record ErrorConfig(
        Policy policy,
        int retries,
        Duration retryInterval,
        @Nullable Double maxBadShare,
        @Nullable String deadLetters,
        @Nullable Duration lettersExpiry,
        boolean lettersKeepPrivate,
        Duration stallTimeout) {
    public enum Policy {
        THROW,
        RETRY,
        NOOP
    }

    ErrorConfig withLettersInTable() {
        return new ErrorConfig(
                policy, retries, retryInterval, maxBadShare, null, lettersExpiry, lettersKeepPrivate, stallTimeout);
    }
}
