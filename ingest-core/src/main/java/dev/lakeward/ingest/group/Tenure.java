package dev.lakeward.ingest.group;

import java.time.Duration;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.commons.collections4.SetUtils;
import org.jspecify.annotations.Nullable;

/**
 * Which tables an instance may write. That right lapses before the coordinator could have given them to others: when the instance has
 * not heard from it for most of the timeout. Only a new share renews it. Any thread may call this class.
 */
public final class Tenure {
    private final LongSupplier nanoTime;
    private final long timeout;
    private final Runnable onShare;
    private Set<String> good = Set.of();
    private Set<String> broken = Set.of();
    private Share share = new Share(Set.of(), 0);

    /** The share's tables, and those that are still being closed. */
    private Set<String> held = Set.of();

    /** What the group knows of this instance. */
    private Offer told = Offer.NOTHING;

    private String member = "";
    private int generation = -1;
    private boolean hasNews;
    private boolean isJoining;
    private boolean hasLapsed = true;
    private long lastHeard;
    private long lastTick;
    private long joinBegan;
    private @Nullable Long wokeAt;

    /** The listener hears of each share, and must not block. */
    Tenure(Duration timeout, LongSupplier nanoTime, Runnable onShare) {
        this.nanoTime = nanoTime;
        this.timeout = timeout.toNanos();
        this.onShare = onShare;
        this.lastTick = nanoTime.getAsLong();
        this.lastHeard = lastTick;
    }

    /** Says which tables this instance's configuration has, and which of them it gets wrong. */
    public synchronized void offer(Set<String> goodTables, Set<String> brokenTables) {
        good = Set.copyOf(goodTables);
        broken = Set.copyOf(brokenTables);
        noteNews();
    }

    /** The tables that this instance should run. */
    public synchronized Set<String> share() {
        return share.tables();
    }

    /** How many instances the group had at the last share; 0 before the first. */
    public synchronized int instances() {
        return share.instances();
    }

    /** Lets go of the tables that are neither in the share nor among these. */
    public synchronized void keepOnly(Set<String> open) {
        held = SetUtils.union(share.tables(), SetUtils.intersection(held, open)).toSet();
        noteNews();
    }

    public synchronized boolean mayWrite(String table) {
        return isValid() && held.contains(table);
    }

    public synchronized boolean isValid() {
        // While it waits for the others to join, an instance sends no heartbeat, and the coordinator expects none.
        long patience = isJoining ? 2 * timeout : timeout * 3 / 4;
        long now = nanoTime.getAsLong();
        hasLapsed |= now - lastHeard > patience || wasFrozen(now);
        return !hasLapsed;
    }

    /** Whether the process stood still a moment ago, which explains timeouts and missing files. */
    public synchronized boolean hasJustWoken() {
        long now = nanoTime.getAsLong();
        return wasFrozen(now) || (wokeAt != null && now - wokeAt < timeout);
    }

    /** Is called several times a second. */
    synchronized void tick(boolean hasHeard) {
        isValid();
        long now = nanoTime.getAsLong();
        if (wasFrozen(now)) {
            wokeAt = now;
        }
        lastTick = now;
        if (hasHeard) {
            lastHeard = now;
        }
    }

    /** Whether the group should divide the tables again, because of this instance. */
    synchronized boolean needsJoin() {
        return !isJoining && (hasNews || !isValid());
    }

    synchronized Offer beginJoin() {
        tick(false);
        isJoining = true;
        joinBegan = lastTick;
        told = new Offer(good, broken, held, generation);
        hasNews = false;
        return told;
    }

    void take(Share next, String memberId, int generationId) {
        synchronized (this) {
            tick(false);
            // Others may have had the tables meanwhile, so those that are not given again get no last commit.
            boolean wasAway = hasLapsed || !memberId.equals(member);
            held = wasAway ? next.tables() : SetUtils.union(held, next.tables()).toSet();
            share = next;
            noteNews();
            member = memberId;
            generation = generationId;
            isJoining = false;
            lastHeard = lastTick;
            // A share that was asked for before a freeze may be out of date.
            hasLapsed = wokeAt != null && wokeAt - joinBegan > 0;
        }
        onShare.run();
    }

    /** The instance is about to leave the group. */
    synchronized void giveUp() {
        hasLapsed = true;
    }

    private void noteNews() {
        hasNews = !good.equals(told.good()) || !broken.equals(told.broken()) || !held.containsAll(told.held());
    }

    private boolean wasFrozen(long now) {
        return generation >= 0 && now - lastTick > timeout * 3 / 4;
    }
}
