package dev.ratelab.log;

import dev.ratelab.report.Table;
import dev.ratelab.report.Unit;
import java.util.List;

/** The tables of a log's facts, which the terminal, the window and the report all show. */
public final class LogTables {
    private LogTables() {}

    /** The top clients, the top paths and the statuses. */
    public static List<Table> of(LogFacts facts) {
        return List.of(
                table("top clients", facts.topClients(), facts),
                table("top paths", facts.topPaths(), facts),
                table("statuses", facts.statuses(), facts));
    }

    private static Table table(String heading, List<LogFacts.Count> counts, LogFacts facts) {
        return Table.of(counts)
                .text(heading, LogFacts.Count::name)
                .count("requests", LogFacts.Count::requests)
                .number("share", Unit.SHARE, count -> (double) count.requests() / facts.requests())
                .build();
    }
}
