package dev.lakeward.testkit;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Calls code whose checked exceptions can only end the test or the demo. */
public final class Unchecked {
    @FunctionalInterface
    public interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    public static <T> T get(Callable<T> call) {
        try {
            return call.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return true;
        });
    }

    /** Waits for a condition. */
    public static void until(String what, Callable<Boolean> condition) {
        await(what)
                .atMost(Duration.ofSeconds(Long.getLong("lakeward.patience", 180)))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(condition);
    }
}
