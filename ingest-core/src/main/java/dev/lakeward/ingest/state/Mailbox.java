package dev.lakeward.ingest.state;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/**
 * The requests for one job, and its replies. No later job looks here, so a request that was left behind is never carried out by surprise.
 * Whoever takes a request first carries it out: the job, or else its sender once the job has gone.
 */
public final class Mailbox {
    private static final String REQUEST = ".request";
    private static final String TAKEN = ".taken";
    private static final String REPLY = ".reply";

    /** Each sender leaves this file after its request. Looking for one name is much cheaper on an object store than a listing. */
    private static final String NEW_REQUESTS = "new";

    private final Storage storage;
    private final Path folder;

    /** Only what a taker has written tells a race that it lost from an answer that was lost. */
    private final String taker = UUID.randomUUID().toString();

    private volatile boolean mayHaveRequests;

    public Mailbox(Storage storage, StateFolder state, String jobId) {
        this.storage = storage;
        this.folder = state.resolve("requests/" + jobId);
    }

    /** Returns the request's id. */
    public String send(Request request) {
        String id = UUID.randomUUID().toString();
        storage.replace(file(id, REQUEST), Json.write(request));
        storage.touch(new Path(folder, NEW_REQUESTS));
        return id;
    }

    /** The ids of the requests that nobody has taken. Only the job asks. */
    public List<String> waiting() {
        Path flag = new Path(folder, NEW_REQUESTS);
        if (storage.read(flag).isPresent()) {
            mayHaveRequests = true;
            storage.delete(flag);
        }
        if (!mayHaveRequests) {
            return List.of();
        }
        Set<String> names = storage.list(folder).stream()
                .map(file -> file.getPath().getName())
                .collect(toSet());
        List<String> waiting = names.stream()
                .filter(name -> name.endsWith(REQUEST))
                .map(name -> StringUtils.removeEnd(name, REQUEST))
                .filter(id -> !names.contains(id + TAKEN))
                .toList();
        mayHaveRequests = !waiting.isEmpty();
        return waiting;
    }

    /** Of all callers, one gets true. */
    public boolean take(String id) {
        try {
            return storage.createOnce(file(id, TAKEN), taker);
        } catch (Failure e) {
            return storage.readText(file(id, TAKEN)).orElseThrow(() -> e).equals(taker);
        }
    }

    /** Empty if the sender has taken the request back. */
    public Optional<Request> request(String id) {
        return StateFiles.read(storage, file(id, REQUEST), Request.VERSION, Request.class);
    }

    /** Deletes a request that has been taken, since a purge's has the values that are to be erased. */
    public void forget(String id) {
        storage.delete(file(id, REQUEST));
    }

    public void answer(String id, Reply reply) {
        storage.replace(file(id, REPLY), Json.write(reply));
    }

    public Optional<Reply> reply(String id) {
        return StateFiles.read(storage, file(id, REPLY), Reply.VERSION, Reply.class);
    }

    /** The request goes first, so that it cannot be taken again. */
    public void remove(String id) {
        Stream.of(REQUEST, TAKEN, REPLY).forEach(suffix -> storage.delete(file(id, suffix)));
    }

    void remove() {
        if (storage.exists(folder)) {
            storage.delete(folder);
        }
    }

    private Path file(String id, String suffix) {
        return new Path(folder, id + suffix);
    }
}
