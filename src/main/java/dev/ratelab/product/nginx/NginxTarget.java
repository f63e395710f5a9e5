package dev.ratelab.product.nginx;

import dev.ratelab.export.Adapted;
import dev.ratelab.export.Departure;
import dev.ratelab.export.Draft;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Directives for nginx's http block. Matches become maps that leave the key empty, which nginx does not limit, because
 * locations would need the rest of the site's config, and only one of them applies to a request.
 */
public final class NginxTarget implements Target {
    private static final long MOST_CONNECTIONS = 65_535;

    @Override
    public About about() {
        return new About("nginx", "nginx", "rate-limits.conf", "#", true);
    }

    @Override
    public String write(Draft draft) {
        boolean dry = draft.policy.rules().stream().allMatch(Rule::dryRun);
        List<Rule> rules = dry
                ? draft.rules(Policy.Charge.TOGETHER, Draft.Feature.CONCURRENCY, Draft.Feature.DRY_RUN)
                : draft.rules(Policy.Charge.TOGETHER, Draft.Feature.CONCURRENCY);
        draft.note("Include this in the http block. A server or location with a limit_req of its own inherits none of"
                + " these, and one that answers with return is not limited.");

        draft.noteHeaders("none, because nginx tells neither what remains nor when to retry");
        String prefix = Literals.slug(draft.policy.name());
        NginxMaps maps = new NginxMaps(prefix, draft);
        StringBuilder limits = new StringBuilder(realAddresses(draft.identity.trustedProxies()));
        Set<String> directives = new LinkedHashSet<>();
        List<String> zones = new ArrayList<>();
        Set<String> keys = new LinkedHashSet<>();
        for (Rule given : rules) {
            Rule rule = Adapted.withWholeAddresses(given, draft);
            String zone =
                    Words.unique(prefix + (rules.size() > 1 ? "_" + Literals.slug(Draft.title(rule)) : ""), zones);
            zones.add(zone);
            zone = zone.replace(' ', '_') + (zone.contains(" ") ? "_" : "");
            String key = maps.key(rule);
            keys.add(key);
            limits.append("# " + Literals.comment(Draft.label(rule)) + "\n")
                    .append(
                            rule.lendsPermits()
                                    ? connections(rule, key, zone, draft)
                                    : requests(rule, key, zone, draft))
                    .append('\n');
            directives.add(rule.lendsPermits() ? "limit_conn" : "limit_req");
        }
        if (directives.size() > 1) {
            draft.departs("nginx charges limit_req before it checks limit_conn, which the model leaves out");
        }
        if (maps.text().contains("\"~")) {
            draft.note(
                    "nginx empties $1, $2 and so on whenever a map's expression matches. If a location uses its own captures, begin its server block with: set $rl_keys "
                            + keys.stream()
                                    .filter(key -> key.contains("$rl_"))
                                    .map(key -> key.replace("\"", ""))
                                    .collect(Collectors.joining(" ", "\"", "\";")));
        }
        directives.forEach(
                directive -> limits.append(directive + "_status 429;\n" + (dry ? directive + "_dry_run on;\n" : "")));
        return limits
                + (maps.text().isEmpty()
                        ? ""
                        : "\n# The keys. nginx does not limit a request whose key is empty.\n"
                                + maps.text().stripTrailing() + "\n");
    }

    private static String realAddresses(List<AddressRange> proxies) {
        return proxies.isEmpty()
                ? ""
                : proxies.stream()
                        .map(range -> "set_real_ip_from " + range + ";\n")
                        .collect(Collectors.joining(
                                "", "", "real_ip_header " + ForwardedFor.HEADER + ";\nreal_ip_recursive on;\n\n"));
    }

    private static String connections(Rule rule, String key, String zone, Draft draft) {
        Settings settings = rule.limiter().settings();
        if (settings.get(Concurrency.QUEUE) > 0) {
            throw draft.cannot(rule, "has a queue, and limit_conn has none");
        }
        draft.modelWithoutCost(rule, rule.limiter());
        return "limit_conn_zone %s zone=%s:10m;\nlimit_conn %s %d;\n"
                .formatted(key, zone, zone, draft.atMost(MOST_CONNECTIONS, settings.get(Concurrency.PERMITS), rule));
    }

    private static String requests(Rule rule, String key, String zone, Draft draft) {
        Spec<Algorithm> limiter = rule.limiter().type() instanceof Nginx ? rule.limiter() : nearest(rule, draft);
        draft.modelWithoutCost(rule, limiter);
        Settings settings = limiter.settings();
        long burst = settings.get(Nginx.BURST);
        long delay = settings.get(Nginx.DELAY);
        // nginx refuses burst=0 and delay=0.
        String options = burst == 0
                ? ""
                : " burst=" + burst + (settings.get(Nginx.NODELAY) ? " nodelay" : delay > 0 ? " delay=" + delay : "");
        return "limit_req_zone %s zone=%s:10m rate=%s;\nlimit_req zone=%s%s;\n"
                .formatted(key, zone, settings.text(Nginx.RATE), zone, options);
    }

    private static Spec<Algorithm> nearest(Rule rule, Draft draft) {
        NearestBucket bucket = NearestBucket.of(rule);
        if (!NearestBucket.describes(rule)) {
            draft.substitutes(rule, "has a bucket that starts full and refills smoothly");
        }
        draft.departs("nginx counts in whole milliseconds and thousandths of a request", Departure.When.RARELY);
        Settings settings = Settings.NONE
                .with(Nginx.RATE, rate(bucket.rate(), rule, draft))
                .with(Nginx.BURST, draft.atMost(InputLimits.COST, bucket.capacity() - 1, rule));
        return new Spec<>(new Nginx(), bucket.queues() ? settings : settings.with(Nginx.NODELAY, true));
    }

    private static Rate rate(Rate wanted, Rule rule, Draft draft) {
        Rate.Fraction lowest = wanted.fraction();
        if (Durations.SECOND % lowest.nanos() == 0) {
            return Rate.of(ExactMath.mulDiv(lowest.count(), Durations.SECOND, lowest.nanos()), Durations.SECOND);
        }
        if (ExactMath.mulDiv(lowest.count(), Durations.MINUTE, lowest.nanos()) == 0) {
            throw draft.cannot(rule, "allows " + wanted + ", and the slowest rate is 1r/m");
        }
        Rate rate = Rate.of(Math.round(wanted.perNano() * Durations.MINUTE), Durations.MINUTE);
        String written = Nginx.RATE.kind().format(rate);
        if (Durations.MINUTE % lowest.nanos() != 0) {
            draft.departs("nginx takes whole requests a minute, so " + wanted + " became " + written);
        }
        if (NearestBucket.roundedByNginx(rate)) {
            long thousandths = Nginx.thousandthsPerSecond(rate);
            draft.departs("nginx rounds " + written + " down to "
                    + Numbers.plain(BigDecimal.valueOf(thousandths * 60, 3)) + " a minute");
        }
        return rate;
    }
}
