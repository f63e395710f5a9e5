package dev.ratelab.report;

import dev.ratelab.log.LogFacts;
import java.util.List;

/** The tables of a log's facts, which the terminal, the window and the report all show. */
public final class LogTables {
    private LogTables() {}

    /** The top clients, the top paths and the statuses. */
    public static List<Table> of(LogFacts facts) {
        return List.of(
                table("log.facts.topClients", facts.topClients(), facts),
                table("log.facts.topPaths", facts.topPaths(), facts),
                table("log.facts.statuses", facts.statuses(), facts));
    }

    private static Table table(String headingKey, List<LogFacts.Count> counts, LogFacts facts) {
        return Table.of(counts)
                .text(headingKey, LogFacts.Count::name)
                .count("log.facts.requests", LogFacts.Count::requests)
                .number("log.facts.share", NumberStyle.SHARE, count -> (double) count.requests() / facts.requests());
    }
}
