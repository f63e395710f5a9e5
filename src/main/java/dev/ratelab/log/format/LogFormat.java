package dev.ratelab.log.format;

import dev.ratelab.io.Bundled;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.replay.LogColumn;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A kind of log: its names, and the sets in {@code columns.txt} that say which column plays which role. */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes the title or the array.
public enum LogFormat {
    NATIVE("csv", "log.format.native", "native", "optional"),
    CSV("csv", "log.format.csv", "usual", "optional"),
    JSON("json", "log.format.json", "usual", "optional"),
    COMBINED("combined", "log.format.combined", "usual", "optional"),
    NGINX("nginx", "log.format.nginx", "usual", "optional"),
    NGINX_JSON("nginx-json", "log.format.nginxJson", "usual", "optional"),
    CADDY("caddy", "log.format.caddy", "caddy"),
    TRAEFIK("traefik", "log.format.traefik", "traefik"),
    ALB("aws-alb", "log.format.alb", "alb", "balancer"),
    ELB("aws-elb", "log.format.elb", "elb", "balancer"),
    IIS("iis-w3c", "log.format.iis", "w3c", "iis-duration"),
    W3C("w3c", "log.format.w3c", "w3c", "w3c-duration"),
    K6_CSV("k6-csv", "log.format.k6Csv", "k6-csv"),
    K6_JSON("k6-json", "log.format.k6Json", "k6-json"),
    JMETER("jmeter", "log.format.jmeter", "jmeter"),
    HAR("har", "log.format.har", "har");

    /** All the formats, for a message that refuses a file. */
    public static final Message KNOWN = Message.of("log.format.known");

    private static final Properties COLUMN_SETS = new Properties();

    static {
        Uncheck.run(() -> COLUMN_SETS.load(new StringReader(Bundled.text("dev/ratelab/log/format/columns.txt"))));
    }

    /** The format's name in JSON. */
    public final String id;

    public final Message title;
    private final String[] columnSets;

    LogFormat(String id, String titleKey, String... columnSets) {
        this.id = id;
        this.columnSets = columnSets;
        title = Message.of(titleKey);
    }

    /** The columns that may play each role. For one role, the preferred column comes first. */
    List<LogColumn> candidates() {
        List<LogColumn> candidates = new ArrayList<>();
        for (String set : columnSets) {
            for (String entry : COLUMN_SETS.getProperty(set).split(" ", -1)) {
                LogColumn choices = LogColumn.parse(entry);
                for (String name : choices.name().split("\\|", -1)) {
                    candidates.add(new LogColumn(choices.role(), name));
                }
            }
        }
        return candidates;
    }

    List<String> candidateNames(Predicate<LogColumn.Role> roles) {
        Stream<LogColumn> matching = candidates().stream().filter(column -> roles.test(column.role()));
        return matching.map(LogColumn::name).toList();
    }

    /** Whether two records of one file may use different names for the same thing. */
    boolean isFreeForm() {
        return this == JSON || this == NGINX_JSON;
    }

    public boolean isK6() {
        return this == K6_CSV || this == K6_JSON;
    }

    public boolean isBalancer() {
        return this == ALB || this == ELB;
    }

    /** Whether a client wrote the log, so that every request comes from one machine. */
    public boolean isClientSide() {
        return isK6() || this == JMETER || this == HAR;
    }
}
