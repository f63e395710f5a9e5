package dev.ratelab.report;

import dev.ratelab.log.LogFacts;
import dev.ratelab.text.Message;
import java.util.List;

/** The tables of a log's facts, which the terminal, the window and the report all show. */
public final class LogTables {
    private LogTables() {}

    /** The top clients, the top paths and the statuses. */
    public static List<Table> of(LogFacts facts) {
        return List.of(
                table(Message.of("log.facts.topClients"), facts.topClients(), facts),
                table(Message.of("log.facts.topPaths"), facts.topPaths(), facts),
                table(Message.of("log.facts.statuses"), facts.statuses(), facts));
    }

    private static Table table(Message heading, List<LogFacts.Count> counts, LogFacts facts) {
        return Table.of(counts)
                .text(heading, LogFacts.Count::name)
                .count(Message.of("log.facts.requests"), LogFacts.Count::requests)
                .number(
                        Message.of("log.facts.share"),
                        NumberStyle.SHARE,
                        count -> (double) count.requests() / facts.requests())
                .build();
    }
}
