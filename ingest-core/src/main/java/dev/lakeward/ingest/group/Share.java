package dev.lakeward.ingest.group;

import java.util.Set;

/**
 * What the group gives one instance.
 *
 * @param instances how many the group has
 */
record Share(Set<String> tables, int instances) {}
