package dev.ratelab.log;

import java.util.List;

/** Cells with spaces or tabs between them, and quotes around any that hold spaces: AWS load balancers and W3C logs. */
final class SpacedRecords extends LineRecords {
    static final String FIELDS_DIRECTIVE = "#Fields:";

    private static final List<String> BALANCER = List.of(("type time elb client target request_processing_time"
                    + " target_processing_time response_processing_time elb_status_code target_status_code"
                    + " received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol target_group_arn trace_id"
                    + " domain_name chosen_cert_arn matched_rule_priority request_creation_time actions_executed")
            .split(" "));

    /** Whether the file declares its own columns, as a W3C log does again each time the server restarts. */
    private final boolean declares;

    private char gap = ' ';

    private SpacedRecords(Lines lines, List<String> names, boolean declares) {
        super(lines);
        this.declares = declares;
        declare(names);
    }

    static SpacedRecords applicationBalancer(Lines lines) {
        return new SpacedRecords(lines, BALANCER, false);
    }

    static SpacedRecords classicBalancer(Lines lines) {
        return new SpacedRecords(lines, BALANCER.subList(1, BALANCER.indexOf("target_group_arn")), false);
    }

    static SpacedRecords w3c(Lines lines, String firstDirective) {
        return new SpacedRecords(lines, declared(firstDirective), true);
    }

    private static List<String> declared(String directive) {
        return List.of(directive.substring(FIELDS_DIRECTIVE.length()).strip().split("\\s+"));
    }

    @Override
    boolean cut() {
        int at = lines.from;
        int end = Bytes.trimEnd(bytes, at, lines.to);
        if (declares && bytes[at] == '#') {
            String directive = Bytes.text(bytes, at, end);
            if (directive.startsWith(FIELDS_DIRECTIVE)) {
                declare(declared(directive));
            }
            return false;
        }
        if (declares) {
            gap = Bytes.find(bytes, at, Math.min(end, at + 32), '\t') < Math.min(end, at + 32) ? '\t' : ' ';
        }
        int column = 0;
        for (; column < from.length && column <= lastWanted && at < end; column++) {
            boolean quoted = !declares && bytes[at] == '"';
            int stop = quoted ? Bytes.findQuote(bytes, at + 1, end) : Bytes.find(bytes, at, end, gap);
            set(column, quoted ? at + 1 : at, stop);
            at = stop + (quoted ? 2 : 1);
        }
        // Balancers have gained columns over the years, so their lines need only reach the request.
        if (column < from.length && column <= lastWanted && (declares || column <= columns.indexOf("request"))) {
            throw new Unreadable("ends before its " + columns.get(column));
        }
        clearFrom(column);
        return true;
    }
}
