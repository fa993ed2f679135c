package dev.lakeward.ingest.schedule;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one table going, through its failures, its edits and the commands that it gets.
 *
 * <p>It is a state machine that lives on the scheduler's clock thread, where its methods must be called. A waiting table holds no
 * thread. Edits and commands wait for the step that is running, close the table, and start it afresh, one after another.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks get each outcome.
public final class TableSupervisor {
    private static final Duration TO_FINISH = Duration.ofSeconds(20);
    private static final Duration TO_ABANDON = Duration.ofSeconds(5);
    private static final Duration TO_FINISH_FOR_ANOTHER = Duration.ofSeconds(3);
    private static final Duration TO_ABANDON_FOR_ANOTHER = Duration.ofSeconds(2);
    private static final Duration TO_RESUME = Duration.ofSeconds(60);

    /** What a supervisor needs of its job. */
    interface Host {
        boolean continuous();

        Scheduler scheduler();

        Watchdog watchdog();

        /** With {@code isEdited}, the first step checks the configuration, so that a mistake shows even while the topic is idle. */
        Ingestion ingestion(TableConfig config, TableStats stats, boolean isEdited);

        default Ownership ownership() {
            return Ownership.SOLE;
        }

        /** This blocks. */
        Reply carryOut(TableConfig config, Request request);
    }

    private sealed interface State {}

    /** The table has caught up, has stopped, or has no good configuration. It is closed. */
    private record Ended() implements State {}

    /** It waits for a timer, or for Kafka's answer. */
    private record Waiting() implements State {}

    private record Paused() implements State {}

    /** It is being closed, or a command is at work on it. */
    private record Changing() implements State {}

    /** A step runs, or waits for a writer's thread. */
    private final class Stepping implements State, Watchdog.Watched {
        private final Ingestion stepper;

        /** Whoever sets this first decides: the writer begins the step, or the supervisor withdraws it. */
        private final AtomicBoolean isDecided = new AtomicBoolean();

        private boolean isStalled;
        private boolean isCancelled;
        private boolean isHung;

        Stepping(Ingestion stepper) {
            this.stepper = stepper;
        }

        @Override
        public Optional<Thread> helpingThread() {
            return stepper.batchThread();
        }

        @Override
        public void tellOfStall(Optional<String> stall) {
            if (equals(state) && !isCancelled) {
                isStalled = stall.isPresent();
                stall.ifPresentOrElse(stats::recordStall, () -> stats.recordSuccess(TableReport.State.RUNNING));
                proceed();
            }
        }

        @Override
        public void abandon() {
            scheduler.background().execute(stepper::abandonBatch);
            scheduler.after(TO_ABANDON, () -> {
                isHung = true;
                proceed();
            });
        }

        /** Abandons the batch for a reason that says nothing about the table. */
        void cancel() {
            if (!isCancelled) {
                isCancelled = true;
                Log.warn(stats.name(), "abandons the batch that is being written; it is read again");
                abandon();
            }
        }
    }

    private sealed interface Change {}

    /** The table takes the newest configuration. */
    private record Edit() implements Change {}

    private record Command(Request request, CompletableFuture<Reply> reply) implements Change {}

    private final Host host;
    private final Scheduler scheduler;
    private final TableStats stats;
    private final Failures failures;
    private final Runnable onEnd;
    private final Deque<Change> changes = new ArrayDeque<>();
    private final CompletableFuture<Boolean> gone = new CompletableFuture<>();
    private State state = new Ended();

    /** Counts the changes of state, so that a timer or an answer that an earlier state waited for is ignored. */
    private long transitions;

    private TableSetup setup;
    private volatile @Nullable TableConfig lastGoodConfig;
    private @Nullable Ingestion ingestion;
    private boolean isEdited;
    private boolean isLeaving;
    private Duration stallTimeout = Duration.ZERO;
    private CompletableFuture<Optional<String>> firstProblem = new CompletableFuture<>();

    /** Starts the table. {@code onEnd} hears each time that it comes to an end. */
    TableSupervisor(TableSetup setup, Host host, TableStats stats, Runnable onEnd) {
        this.setup = setup;
        this.host = host;
        this.scheduler = host.scheduler();
        this.stats = stats;
        this.failures = new Failures(stats, host.ownership());
        this.onEnd = onEnd;
        start();
    }

    public TableStats stats() {
        return stats;
    }

    /** The configuration that the table has, or had before a wrong edit. Any thread may ask. */
    public Optional<TableConfig> config() {
        return Optional.ofNullable(lastGoodConfig);
    }

    /** Whether the job need not stay up for this table. One that an edit has stopped waits for the next edit. */
    public boolean isOver() {
        return state instanceof Ended && !isEdited;
    }

    /** Follows a reading of the configuration. A wrong edit stops the table, because its old rules may store what the new ones hide. */
    public void follow(TableSetup next) {
        if (!Objects.equals(next.config(), setup.config()) || !next.problems().equals(setup.problems())) {
            setup = next;
            enqueue(new Edit());
        } else if (ingestion != null) {
            Ingestion asked = ingestion;
            asked.filesHaveChanged()
                    .thenAcceptAsync(
                            haveChanged -> {
                                if (haveChanged && asked.equals(ingestion)) {
                                    enqueue(new Edit());
                                }
                            },
                            scheduler.clock());
        }
    }

    public CompletableFuture<Reply> carryOut(Request request) {
        Command command = new Command(request, new CompletableFuture<>());
        enqueue(command);
        return command.reply();
    }

    /** Makes a paused table read its mark again. */
    public void wake() {
        if (state instanceof Paused) {
            step(Ingestion::admit);
        }
    }

    /** Closes the table for good. A batch that does not end soon is abandoned, and one that hangs even then is left behind. */
    public CompletableFuture<Boolean> stop() {
        return stopWithin(TO_FINISH, TO_ABANDON);
    }

    /** Like {@link #stop}, for a table that another instance waits for. */
    public CompletableFuture<Boolean> handOver() {
        return stopWithin(TO_FINISH_FOR_ANOTHER, TO_ABANDON_FOR_ANOTHER);
    }

    private CompletableFuture<Boolean> stopWithin(Duration toFinish, Duration toAbandon) {
        isLeaving = true;
        scheduler.after(toFinish, () -> {
            if (state instanceof Stepping step) {
                step.cancel();
            }
        });
        scheduler.after(toFinish.plus(toAbandon), () -> gone.complete(false));
        proceed();
        return gone;
    }

    private void enqueue(Change change) {
        changes.add(change);
        proceed();
    }

    /** Turns to the next change, if there is one and the table is between two steps. */
    private void proceed() {
        if (!hasChanges() || state instanceof Changing) {
            return;
        }
        if (state instanceof Stepping step && !step.isHung && step.isDecided.getAndSet(true)) {
            // The edit may be the cure for the stall.
            if (step.isStalled && changes.stream().anyMatch(Edit.class::isInstance)) {
                step.cancel();
            }
            return;
        }
        Ingestion open = ingestion;
        boolean isHung = state instanceof Stepping step && step.isHung;
        ingestion = null;
        enter(new Changing());
        if (open == null) {
            applyChange();
        } else {
            await(CompletableFuture.runAsync(open::close, scheduler.background()), (closed, thrown) -> applyChange());
            after(isHung ? Duration.ZERO : TO_FINISH, this::applyChange);
        }
    }

    private boolean hasChanges() {
        return isLeaving || !changes.isEmpty();
    }

    private void applyChange() {
        if (isLeaving) {
            for (Change change = changes.poll(); change != null; change = changes.poll()) {
                if (change instanceof Command command) {
                    command.reply().complete(Reply.TABLE_REMOVED);
                }
            }
            enter(new Ended());
            firstProblem.complete(Optional.empty());
            gone.complete(true);
        } else if (changes.remove() instanceof Command command) {
            run(command);
        } else {
            isEdited = true;
            if (setup.config() != null) {
                Log.info(stats.name(), "restarts with its changed configuration");
            }
            start();
        }
    }

    private void run(Command command) {
        TableConfig config = setup.config();
        Reply refusal = Reply.failed(String.join("; ", setup.problems()));
        enter(new Changing());
        await(
                CompletableFuture.supplyAsync(
                        () -> config == null ? refusal : host.carryOut(config, command.request()),
                        scheduler.background()),
                (result, thrown) -> {
                    Reply reply = thrown == null
                            ? result
                            : Reply.failed(Failure.of(thrown).getMessage());
                    if (command.request().kind() == Request.Kind.RESUME && reply.succeeded()) {
                        replyAfterFirstStep(command, reply);
                    } else {
                        command.reply().complete(reply);
                    }
                    start();
                });
    }

    private void replyAfterFirstStep(Command command, Reply reply) {
        if (firstProblem.isDone()) {
            firstProblem = new CompletableFuture<>();
        }
        firstProblem.thenAccept(problem -> command.reply()
                .complete(problem.map(cause -> Reply.failed("it was started, and failed: " + cause))
                        .orElse(reply)));
        scheduler.after(TO_RESUME, () -> command.reply().complete(reply));
    }

    private void start() {
        TableConfig config = setup.config();
        if (config == null) {
            stats.recordStop(String.join("; ", setup.problems()));
            end();
            return;
        }
        lastGoodConfig = config;
        ingestion = host.ingestion(config, stats, isEdited);
        failures.forget();
        stallTimeout = config.errors().stallTimeout();
        stats.recordStart();
        enter(new Waiting());
        goOnWith(() -> step(Ingestion::admit));
    }

    private void look() {
        enter(new Waiting());
        await(
                CompletableFuture.completedFuture(requireNonNull(ingestion)).thenCompose(Ingestion::look),
                (rest, thrown) -> {
                    if (thrown != null) {
                        goTo(afterFailure(Failure.of(thrown)));
                    } else {
                        rest.ifPresentOrElse(
                                time -> goTo(afterSuccess(new Next.WaitFor(time))), () -> step(Ingestion::write));
                    }
                });
    }

    private void step(Function<Ingestion, Next> work) {
        Stepping step = new Stepping(requireNonNull(ingestion));
        Duration timeout = stallTimeout;
        enter(step);
        Supplier<Next> watched = () -> step.isDecided.getAndSet(true)
                ? new Next.Stop()
                : host.watchdog().watch(stats.name(), step, timeout, () -> work.apply(step.stepper));
        await(CompletableFuture.supplyAsync(watched, scheduler.writers()), (next, thrown) -> {
            if (thrown == null) {
                goTo(afterSuccess(next));
                return;
            }
            Failure failure = Failure.of(thrown);
            if (step.isStalled) {
                // The batch may only have been slow, and must get its chance to end.
                stallTimeout = timeout.multipliedBy(2);
            }
            // A stop cuts connections and cancels Spark's jobs, and that is no news about the table.
            boolean isOurDoing = step.isCancelled || (isLeaving && failure.kind() == Failure.Kind.OUTAGE);
            goTo(isOurDoing ? new Next.Stop() : afterFailure(failure));
        });
    }

    private Next afterSuccess(Next next) {
        if (next instanceof Next.Admitted || next instanceof Next.Deferred) {
            return next;
        }
        failures.forget();
        if (next instanceof Next.WaitFor) {
            isEdited = false;
            stats.recordSuccess(TableReport.State.RUNNING);
        } else if (next instanceof Next.Pause) {
            stats.recordSuccess(TableReport.State.PAUSED);
        } else if (next instanceof Next.CaughtUp) {
            stats.recordSuccess(TableReport.State.DONE);
        }
        firstProblem.complete(Optional.empty());
        return next;
    }

    private Next afterFailure(Failure failure) {
        ErrorPolicy policy = new ErrorPolicy(
                requireNonNull(lastGoodConfig).errors(),
                host.continuous(),
                requireNonNull(lastGoodConfig).source().minInterval());
        Next next = failures.after(failure, policy);
        if (!(next instanceof Next.Deferred)) {
            firstProblem.complete(Optional.of(failure.getMessage()));
        }
        return next;
    }

    private void goTo(Next next) {
        enter(new Waiting());
        goOnWith(() -> {
            if (next instanceof Next.Admitted) {
                look();
            } else if (next instanceof Next.WaitFor wait) {
                after(wait.time(), this::look);
            } else if (next instanceof Next.Deferred wait) {
                after(wait.time(), () -> step(Ingestion::admit));
            } else if (next instanceof Next.Pause pause && host.continuous()) {
                enter(new Paused());
                after(pause.time(), this::wake);
            } else {
                // A failed look at Kafka leaves the table open.
                scheduler.background().execute(requireNonNull(ingestion)::close);
                end();
            }
        });
    }

    /** Changes go first. */
    private void goOnWith(Runnable usual) {
        if (hasChanges()) {
            proceed();
        } else {
            usual.run();
        }
    }

    private void end() {
        enter(new Ended());
        goOnWith(onEnd);
    }

    private void enter(State next) {
        state = next;
        transitions++;
    }

    /** Runs the action after this time, unless the state has changed by then. */
    private void after(Duration time, Runnable action) {
        long expected = transitions;
        scheduler.after(time, () -> {
            if (transitions == expected) {
                action.run();
            }
        });
    }

    /** Hands the outcome to the action, unless the state has changed by then. */
    private <T> void await(CompletableFuture<T> work, BiConsumer<T, @Nullable Throwable> action) {
        long expected = transitions;
        work.whenComplete((result, thrown) -> scheduler.clock().execute(() -> {
            if (transitions == expected) {
                action.accept(result, thrown);
            }
        }));
    }
}
