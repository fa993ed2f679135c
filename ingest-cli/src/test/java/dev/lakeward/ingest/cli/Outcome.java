package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;

/** What an invocation printed and logged, and its exit code. */
record Outcome(int code, String out, String log) {
    Outcome succeeds() {
        assertThat(code).as(out + log).isZero();
        return this;
    }

    /** It exits with the code, says all the words, and shows no stack trace. */
    Outcome exits(int expected, String... words) {
        assertThat(code).as(out + log).isEqualTo(expected);
        assertThat(out + log).doesNotContain("\tat ");
        Arrays.stream(words).forEach(word -> assertThat(out + log).contains(word));
        return this;
    }

    Outcome fails(String... words) {
        return exits(1, words);
    }
}
