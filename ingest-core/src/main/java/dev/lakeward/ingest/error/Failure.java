package dev.lakeward.ingest.error;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkException;
import org.jspecify.annotations.Nullable;

/** Why a table cannot go on, in words for its operator. The kind decides what the error policy does. */
public final class Failure extends RuntimeException {
    public enum Kind {
        /** A record that can never succeed. */
        BAD_RECORD,
        /** A service that may come back. */
        OUTAGE,
        /** A topic or subject that is not there: not retried, but a continuous run keeps looking for it. */
        MISSING,
        /** Something that only the operator can mend. */
        FAULT
    }

    /** A Kafka record. Its partition has the number that the table's topics give it. */
    public record Place(int partition, long offset) implements Serializable {}

    private static final String FENCED = "another writer is writing to ";

    private static final String METASTORE_IN_USE =
            "another process has the embedded metastore in ./metastore_db open; stop it, or share one by hive.metastore.uris";

    private final Kind kind;
    private final @Nullable Place place;

    private Failure(Kind kind, String message, @Nullable Throwable cause) {
        this(kind, message, cause, null);
    }

    private Failure(Kind kind, String message, @Nullable Throwable cause, @Nullable Place place) {
        super(message, cause);
        this.kind = kind;
        this.place = place;
    }

    public static Failure badRecord(String message) {
        return new Failure(Kind.BAD_RECORD, message, null);
    }

    public static Failure missing(String message) {
        return new Failure(Kind.MISSING, message, null);
    }

    public static Failure fault(String message) {
        return new Failure(Kind.FAULT, message, null);
    }

    public static Failure fault(String message, Throwable cause) {
        return new Failure(Kind.FAULT, message + ": " + reason(cause), cause);
    }

    public static Failure outage(String message) {
        return new Failure(Kind.OUTAGE, message, null);
    }

    public static Failure outage(String message, Throwable cause) {
        return new Failure(Kind.OUTAGE, message + ": " + reason(cause), cause);
    }

    public static Failure embeddedMetastoreInUse() {
        return outage(METASTORE_IN_USE);
    }

    public static Failure fenced(Object location) {
        return fault(FENCED + location
                + ", so this one is refused. Nothing is lost or repeated; run one job for each table");
    }

    /**
     * Explains what a user's SQL or class threw. A service that it calls may come back.
     *
     * @param what names the code, as in "the transformer"
     */
    public static Failure inUsersCode(String what, Throwable thrown) {
        List<Throwable> chain = ExceptionUtils.getThrowableList(thrown);
        Failure explained = ExceptionUtils.throwableOfType(thrown, Failure.class);
        if (explained != null) {
            return explained;
        }
        // The Error is not kept as a cause, because Spark ends an executor whose task fails with one.
        return errorIn(chain)
                .map(error -> fault(what + " failed: " + describe(error)))
                .orElseGet(
                        () -> isTransient(chain) ? outage(what + " failed", thrown) : fault(what + " failed", thrown));
    }

    /** Says what an Error means, since it often has no message. */
    public static String describe(Error error) {
        if (error instanceof StackOverflowError) {
            return "StackOverflowError. In a regular expression, a repeated group such as (a|b)* does that on a long text; write [ab]* or (a|b)*+";
        }
        String name = error.getClass().getSimpleName();
        return reason(error).equals(name) ? name : name + ": " + reason(error);
    }

    private static Optional<Error> errorIn(List<Throwable> chain) {
        return chain.stream()
                .filter(Error.class::isInstance)
                .map(Error.class::cast)
                .findFirst();
    }

    /** Explains anything that was thrown outside a table format's library. */
    public static Failure of(Throwable thrown) {
        return of(thrown, exception -> Optional.empty());
    }

    /**
     * Finds the failure inside the wrappers of Spark, libraries and futures. If there is none, the exception is judged by
     * its causes: first by the classifier, then by the types that mean an outage in any library, and otherwise as a fault.
     */
    public static Failure of(Throwable thrown, Function<Throwable, Optional<Kind>> classifier) {
        List<Throwable> chain = ExceptionUtils.getThrowableList(thrown);
        for (Throwable link : chain) {
            if (link instanceof Failure failure) {
                return failure;
            }
        }
        Kind kind = chain.stream()
                .flatMap(link -> classifier.apply(link).stream())
                .findFirst()
                .orElse(isTransient(chain) ? Kind.OUTAGE : Kind.FAULT);
        return new Failure(kind, errorIn(chain).map(Failure::describe).orElseGet(() -> reason(thrown)), thrown);
    }

    private static boolean isTransient(List<Throwable> chain) {
        // A SparkException with no cause is a job that Spark gave up for no fault of its tasks, such as lost executors.
        boolean givenUpBySpark = chain.get(chain.size() - 1).getClass() == SparkException.class;
        return givenUpBySpark || chain.stream().anyMatch(Failure::isTransient);
    }

    private static boolean isTransient(Throwable link) {
        // The SQL states of class 08 are those of a lost connection.
        boolean lostDatabase = link instanceof SQLException sql
                && String.valueOf(sql.getSQLState()).startsWith("08");
        return lostDatabase
                || link instanceof SQLTransientException
                || link instanceof IOException
                || link instanceof TimeoutException;
    }

    /** The first line of the innermost message, which is where libraries put the cause. */
    public static String reason(Throwable thrown) {
        String reason = thrown.getClass().getSimpleName();
        for (Throwable link : ExceptionUtils.getThrowableList(thrown)) {
            String message = link.getMessage();
            if (message != null && !message.isBlank()) {
                reason = message.strip()
                        .replaceFirst("^(.*:) *\\R\\s*", "$1 ")
                        .lines()
                        .findFirst()
                        .orElseThrow();
            }
        }
        return reason;
    }

    /** The same failure, with the record that is to blame. */
    public Failure at(int partition, long offset) {
        return new Failure(kind, getMessage(), getCause(), new Place(partition, offset));
    }

    public Optional<Place> place() {
        return Optional.ofNullable(place);
    }

    /** Whether a table has refused this writer because of another. */
    public boolean isFenced() {
        return getMessage().startsWith(FENCED);
    }

    public boolean isOfEmbeddedMetastoreInUse() {
        return getMessage().equals(METASTORE_IN_USE);
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
