package dev.lakeward.ingest.group;

import java.util.Set;

/**
 * What an instance tells its group as it joins. A table stands for itself and for those that are routed from it.
 *
 * @param good the tables for which its configuration is right
 * @param broken those that its configuration names and gets wrong, so that it can only report them
 * @param held those that it may still be writing
 * @param generation that of the share by which it holds them
 */
record Offer(Set<String> good, Set<String> broken, Set<String> held, int generation) {
    static final Offer NOTHING = new Offer(Set.of(), Set.of(), Set.of(), -1);
}
