package dev.lakeward.ingest.model;

import java.util.concurrent.ThreadFactory;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Makes the job's threads, none of which keeps the JVM alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return new BasicThreadFactory.Builder()
                .namingPattern("lakeward-" + name + "-%d")
                .daemon(true)
                .build();
    }
}
