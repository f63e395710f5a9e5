package dev.ratelab.log.records;

import dev.ratelab.text.Message;
import java.util.List;

/**
 * The logs of AWS load balancers, and W3C logs. Spaces or tabs separate their cells. They are not CSV: a balancer escapes
 * a quote with a backslash, and in a W3C log a quote is an ordinary character.
 */
public final class SpacedRecords extends LineRecords {
    public static final String FIELDS_DIRECTIVE = "#Fields:";

    private static final List<String> BALANCER = List.of(("type time elb client target request_processing_time"
                    + " target_processing_time response_processing_time elb_status_code target_status_code"
                    + " received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol target_group_arn trace_id"
                    + " domain_name chosen_cert_arn matched_rule_priority request_creation_time actions_executed")
            .split(" "));

    /** A W3C log names its own columns, and does so again each time that the server restarts. */
    private final boolean w3c;

    private SpacedRecords(Lines lines, List<String> names, boolean w3c) {
        super(lines);
        this.w3c = w3c;
        setColumns(names);
    }

    public static SpacedRecords applicationBalancer(Lines lines) {
        return new SpacedRecords(lines, BALANCER, false);
    }

    public static SpacedRecords classicBalancer(Lines lines) {
        return new SpacedRecords(lines, BALANCER.subList(1, BALANCER.indexOf("target_group_arn")), false);
    }

    public static SpacedRecords w3c(Lines lines, String firstDirective) {
        return new SpacedRecords(lines, declared(firstDirective), true);
    }

    private static List<String> declared(String directive) {
        return List.of(directive.substring(FIELDS_DIRECTIVE.length()).strip().split("\\s+"));
    }

    @Override
    boolean split() {
        int at = lines.from;
        int end = Bytes.trimEnd(bytes, at, lines.to);
        if (w3c && bytes[at] == '#') {
            String directive = Bytes.text(bytes, at, end);
            if (directive.startsWith(FIELDS_DIRECTIVE)) {
                setColumns(declared(directive));
            }
            return false;
        }
        int firstCellsEnd = Math.min(end, at + 32);
        char separator = w3c && Bytes.find(bytes, at, firstCellsEnd, '\t') < firstCellsEnd ? '\t' : ' ';
        int column = 0;
        for (; column < from.length && column <= lastWanted && at < end; column++) {
            boolean quoted = !w3c && bytes[at] == '"';
            int stop = quoted ? Bytes.findQuote(bytes, at + 1, end) : Bytes.find(bytes, at, end, separator);
            set(column, quoted ? at + 1 : at, stop);
            at = stop + (quoted ? 2 : 1);
        }
        // Balancers have gained columns over the years, so their lines need only reach the request.
        if (column < from.length && column <= lastWanted && (w3c || column <= columns.indexOf("request"))) {
            throw new UnreadableException(Message.of("log.records.endsEarly", columns.get(column)));
        }
        clearFrom(column);
        return true;
    }
}
