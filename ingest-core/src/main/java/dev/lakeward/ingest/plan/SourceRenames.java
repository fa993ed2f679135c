package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.infer.Observations;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Stops a table with private columns at a change of its records that may be a rename, which would take a field out of its rule. */
record SourceRenames(ColumnRules rules, TableSchemas schemas) {
    /** Holds each schema against the one before it, and returns the fields of the latest. */
    List<String> followSchemas(BatchPlan plan, Facts.Fields before) {
        Set<String> known = FieldNames.folded(ListUtils.union(before.current(), before.others()));
        List<String> previous = outsideJson(before.current());
        for (TableSchemas.Version version : plan.versions()) {
            List<String> next = outsideJson(
                    FieldNames.of(schemas.source().rowOf(version.compile().type()), rules));
            Set<String> present = FieldNames.folded(next);
            // The table stored the old name of a field that has been renamed since.
            List<String> lost = previous.stream()
                    .filter(path -> !present.contains(Names.fold(path))
                            && !ColumnPaths.covers(rules.renames().keySet(), path))
                    .toList();
            requireNoRename(
                    lost,
                    next.stream()
                            .filter(path -> !known.contains(Names.fold(path)))
                            .toList());
            known.addAll(present);
            previous = next;
        }
        return previous;
    }

    /**
     * Plain records may lack a field for no reason, so there a new key counts only if an earlier batch had the private field, or if
     * the two names are alike. It returns the private fields that the records have had.
     */
    List<String> followKeys(List<String> fields, Facts.Fields before, boolean haveAllColumns) {
        List<String> earlier = ListUtils.union(before.current(), before.others());
        for (Observations.PossibleRename rename : schemas.observations().possibleRenames()) {
            boolean isSuspect = FieldNames.has(before.current(), rename.lost())
                    || (FieldNames.has(fields, rename.lost())
                            && (haveAllColumns || Names.areAlike(rename.lost(), rename.gained())));
            if (isSuspect
                    && !FieldNames.has(earlier, rename.gained())
                    && !ColumnPaths.covers(rules.hidden(), rename.gained())) {
                requireNoRename(List.of(rename.lost()), List.of(rename.gained()));
            }
        }
        return fields.stream()
                .filter(path -> FieldNames.has(rules.hidden(), path))
                .toList();
    }

    /** Like {@link #followKeys}, for the keys inside the parsed columns of records that have a schema. */
    List<String> followParsedKeys(List<String> fields, Facts.Fields before) {
        return followKeys(fields, before, /* haveAllColumns= */ false).stream()
                .filter(this::isInsideJson)
                .toList();
    }

    private List<String> outsideJson(List<String> paths) {
        return paths.stream().filter(path -> !isInsideJson(path)).toList();
    }

    private boolean isInsideJson(String path) {
        return path.contains(".") && ColumnPaths.covers(rules.json(), path);
    }

    private void requireNoRename(List<String> lost, List<String> gained) {
        // A field that is not kept shows nothing under any name.
        List<String> suspects = lost.stream()
                .filter(path -> rules.keep().isEmpty() || ColumnPaths.covers(rules.keep(), path))
                .toList();
        List<String> unexplained = gained.stream()
                .filter(path -> !ColumnPaths.covers(rules.cleared(), path)
                        && !ColumnPaths.covers(rules.renames().values(), path)
                        && !ColumnPaths.covers(rules.keep(), path))
                .toList();
        List<String> inClear = unexplained.stream()
                .filter(path -> !ColumnPaths.covers(rules.hidden(), path))
                .toList();
        if (!suspects.isEmpty() && !inClear.isEmpty()) {
            throw stop(suspects, inClear, inClear.get(0), likeliest(suspects, inClear.get(0)), inClear);
        }
        // A rule for the new name does not reach the records that still have the old one.
        List<String> lostInClear = suspects.stream()
                .filter(path -> !ColumnPaths.covers(ListUtils.union(rules.hidden(), rules.cleared()), path))
                .toList();
        if (!lostInClear.isEmpty() && !unexplained.isEmpty()) {
            throw stop(
                    lostInClear,
                    unexplained,
                    likeliest(lostInClear, unexplained.get(0)),
                    unexplained.get(0),
                    lostInClear);
        }
    }

    private static String likeliest(List<String> lost, String gained) {
        return lost.stream()
                .min(Comparator.comparing(path ->
                        LevenshteinDistance.getDefaultInstance().apply(path, StringUtils.left(gained, path.length()))))
                .orElseThrow();
    }

    /** The field would be stored in clear, and the column is the name that it may share. */
    private Failure stop(List<String> lost, List<String> gained, String field, String column, List<String> inClear) {
        String ifRenamed = (field + column).contains(".")
                ? "give " + field + " a rule too"
                : "set ingest.columns.rename=" + field + ":" + column;
        boolean mayBeLacking = (schemas.isInferred() || isInsideJson(field)) && !Names.areAlike(field, column);
        return Failure.fault(
                "the records have lost " + String.join(", ", lost) + " and gained " + String.join(", ", gained)
                        + ", which may be a rename, and the table has private columns. Nothing was written. If it is one, "
                        + ifRenamed + "; if not, set ingest.columns.public=" + String.join(",", inClear)
                        + (mayBeLacking ? ", or write " + column + "? for a field that records may lack" : ""));
    }
}
