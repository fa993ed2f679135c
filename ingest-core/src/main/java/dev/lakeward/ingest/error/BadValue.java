package dev.lakeward.ingest.error;

import org.apache.commons.lang3.StringUtils;

/** What is wrong with one record. It has no stack trace, because a topic may hold millions of them. */
public final class BadValue extends RuntimeException {
    private final String field;
    private final String problem;
    private final boolean tableFault;

    public BadValue(String problem) {
        this("", problem, false);
    }

    private BadValue(String field, String problem, boolean tableFault) {
        super(null, null, false, false);
        this.field = field;
        this.problem = problem;
        this.tableFault = tableFault;
    }

    /** Marks the problem as the table's and not the record's, so that no error policy may set the record aside. */
    public BadValue asTableFault(String remedy) {
        return new BadValue(field, problem + ". " + remedy, true);
    }

    /** Returns the same problem with the enclosing field's name put before its path. */
    public BadValue in(String name) {
        return new BadValue(field.isEmpty() ? name : name + "." + field, problem, tableFault);
    }

    /** The same problem with whatever it quotes left out, for a table that must not show some of its records' values. */
    public BadValue withoutValues() {
        return new BadValue(field, withoutQuoted(problem), tableFault);
    }

    /** Leaves out all from the first quotation mark to the last, since a value may have such marks itself. */
    public static String withoutQuoted(String message) {
        return message.replaceAll("(?s)(?<![\\p{L}])['\"].*['\"](?![\\p{L}])", "(a value)");
    }

    public boolean isTableFault() {
        return tableFault;
    }

    /** Shows a value without letting a huge one flood the log. */
    public static String quote(Object value) {
        return "'" + StringUtils.abbreviate(String.valueOf(value), 60).replaceAll("\\p{Cntrl}", "?") + "'";
    }

    @Override
    public String getMessage() {
        return field.isEmpty() ? problem : "field " + StringUtils.abbreviate(field, 200) + ": " + problem;
    }
}
