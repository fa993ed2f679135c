/** Shares the tables among the instances of a job, through Kafka's group coordinator. Start with {@link dev.lakeward.ingest.group.Membership}. */
package dev.lakeward.ingest.group;
