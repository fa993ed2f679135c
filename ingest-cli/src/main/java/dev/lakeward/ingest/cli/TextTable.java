package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Columns of text, aligned with spaces. Numbers stand to the right. */
final class TextTable {
    private final List<List<Object>> rows = new ArrayList<>();

    TextTable(Object... headings) {
        add(headings);
    }

    void add(Object... cells) {
        rows.add(List.of(cells));
    }

    @Override
    public String toString() {
        List<StringBuilder> lines =
                rows.stream().map(row -> new StringBuilder()).toList();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int place = column;
            int width = rows.stream()
                    .mapToInt(row -> row.get(place).toString().length())
                    .max()
                    .orElse(0);
            boolean numeric = rows.stream().anyMatch(row -> row.get(place) instanceof Number);
            for (int i = 0; i < rows.size(); i++) {
                String cell = rows.get(i).get(column).toString();
                lines.get(i)
                        .append(numeric ? StringUtils.leftPad(cell, width) : StringUtils.rightPad(cell, width))
                        .append("  ");
            }
        }
        return lines.stream()
                .map(line -> line.toString().stripTrailing() + "\n")
                .collect(joining());
    }
}
