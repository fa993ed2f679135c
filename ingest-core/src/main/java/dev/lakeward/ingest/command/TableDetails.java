package dev.lakeward.ingest.command;

import dev.lakeward.ingest.state.History;
import java.util.List;

/**
 * What storage tells of one table beyond its state.
 *
 * @param commits the latest, oldest first
 */
public record TableDetails(List<History.Entry> commits, List<LetterCauses.Cause> letters) {}
