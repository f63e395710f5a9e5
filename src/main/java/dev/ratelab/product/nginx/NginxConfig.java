package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ConfigText;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.ForwardedFor;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Turns each server of an nginx config that has limits into a policy. A fragment counts as the inside of http. */
final class NginxConfig {
    private static final String APPLIES = "applies";
    private static final String UNDERSTOOD = "limit_(req|conn)(_zone|_status|_log_level|_dry_run)?";

    private final Map<String, Directive> zones = new LinkedHashMap<>();
    private final Map<String, Set<Use>> usesOfZone = new HashMap<>();

    /** A limit_req or limit_conn. Those that are written alike are one rule, since they count in one zone. */
    private record Use(String zone, Spec<Algorithm> limiter, boolean dryRun) {}

    void read(List<Directive> top, ConfigText config) {
        List<Directive> http = top.stream()
                .flatMap(directive ->
                        directive.name().equals("http") ? directive.block().stream() : Stream.of(directive))
                .toList();
        http.forEach(this::inspect);

        List<Directive> outer = http.stream()
                .filter(directive -> !directive.name().equals("location"))
                .toList();
        List<Directive> servers = new ArrayList<>(Directive.named(http, "server"));
        if (servers.isEmpty() || outer.size() < http.size()) {
            servers.add(new Directive("server", List.of(), Directive.named(http, "location"), config.line(1)));
        }
        Set<Settings> seen = new HashSet<>();
        for (Directive server : servers) {
            Policy policy = policy(server, outer, new NginxVariables(http));
            if (seen.add(policy.settings().without(Policy.NAME))) {
                config.result().add(policy);
            }
        }
        zones.forEach((name, zone) -> {
            int uses = usesOfZone.getOrDefault(name, Set.of()).size();
            if (uses != 1) {
                zone.line()
                        .note(
                                uses == 0 ? "product.nginx.import.unusedZone" : "product.nginx.import.sharedZone",
                                Words.quote(name));
            }
        });
    }

    private void inspect(Directive outer) {
        outer.flattened().forEach(directive -> {
            String name = directive.name();
            if (outer.name().equals("stream") && name.equals("limit_conn")) {
                directive.line().note("product.nginx.import.streamLimit");
            } else if (name.matches("limit_(req|conn)_zone") && !outer.name().equals("stream")) {
                zones.put(zoneName(directive).replaceFirst(":.*", ""), directive);
            } else if (name.startsWith("limit_") && !name.matches(UNDERSTOOD) && !name.equals("limit_except")) {
                directive.line().leaveOut(Words.quote(name));
            } else if (name.endsWith("_lua_block")) {
                directive.line().note("product.nginx.import.lua");
            }
        });
    }

    private static String zoneName(Directive directive) {
        if (directive.name().equals("limit_conn")) {
            return directive.argument(0);
        }
        ConfigLine line = directive.line();
        return directive
                .option("zone")
                .orElseThrow(() -> line.problem("product.nginx.import.needsZone", directive.name()));
    }

    private Policy policy(Directive server, List<Directive> http, NginxVariables variables) {
        List<NginxLocations.Location> locations = NginxLocations.of(
                new NginxLocations.Location(Settings.NONE, List.of(server.block(), http), server.line()));
        List<List<Use>> uses = locations.stream().map(this::uses).toList();
        Map<Settings, List<MatchCase>> rules = new LinkedHashMap<>();
        for (Use use : uses.stream().flatMap(List::stream).distinct().toList()) {
            usesOfZone.computeIfAbsent(use.zone, unused -> new HashSet<>()).add(use);
            Directive zone = Objects.requireNonNull(zones.get(use.zone));
            List<MatchCase> keys = variables.evaluate(zone.argument(0), zone.line());
            List<MatchCase> keyed =
                    MatchCase.expand(keys, key -> MatchCase.always(key.isEmpty() ? "" : APPLIES), zone.line());
            // Callers that are exempt in every location stay first in the list, so that they can become the allowlist.
            List<MatchCase> exempt =
                    keyed.stream().takeWhile(step -> step.value().isEmpty()).toList();
            if (exempt.size() == keyed.size()) {
                zone.line().note("product.nginx.import.emptyKey");
                continue;
            }
            List<MatchCase> list = MatchCase.always("");
            for (int i = locations.size() - 1; i >= 0; i--) {
                List<MatchCase> here =
                        uses.get(i).contains(use) ? keyed.subList(exempt.size(), keyed.size()) : MatchCase.always("");
                list = MatchCase.choose(
                        locations.get(i).match(), here, list, locations.get(i).line());
            }
            if (list.stream().anyMatch(step -> !step.value().isEmpty())) {
                rules.put(
                        rule(use, zone, keys, variables),
                        Stream.concat(exempt.stream(), list.stream()).toList());
            }
        }
        if (!rules.isEmpty()) {
            noteRedirects(server, locations, uses);
        }
        String name = Directive.named(server.block(), "server_name").stream()
                .flatMap(directive -> directive.arguments().stream())
                .filter(each -> !each.matches("_?"))
                .findFirst()
                .orElse("nginx");
        Settings policy = Settings.NONE.with(Policy.NAME, name).with(Policy.HEADERS, Headers.Style.NONE);
        Settings identify = withTrustedProxies(variables.identify(), List.of(server.block(), http));
        return SharedExemptions.moveToAllowlist(
                identify.given().isEmpty() ? policy : policy.with(Policy.IDENTIFY, identify), rules);
    }

    private Settings withTrustedProxies(Settings identify, List<List<Directive>> blocks) {
        List<AddressRange> proxies = new ArrayList<>();
        for (Directive proxy : inherited(blocks, "set_real_ip_from")) {
            try {
                proxies.add(AddressRange.parse(proxy.argument(0)));
            } catch (InputException e) {
                proxy.line().note("product.nginx.import.unknownProxy", Words.quote(proxy.argument(0)));
            }
            if (inherited(blocks, "real_ip_header").stream()
                    .noneMatch(header -> header.argument(0).equalsIgnoreCase(ForwardedFor.HEADER))) {
                proxy.line().note("product.nginx.import.otherProxyHeader", ForwardedFor.HEADER);
            }
        }
        return proxies.isEmpty() ? identify : identify.with(Identify.TRUSTED_PROXIES, proxies);
    }

    private void noteRedirects(Directive server, List<NginxLocations.Location> locations, List<List<Use>> uses) {
        if (Set.copyOf(uses).size() == 1) {
            return;
        }
        List<Directive> redirects =
                new ArrayList<>(Directive.named(server.flattened().toList(), "rewrite"));
        for (int i = 0; i < locations.size(); i++) {
            if (uses.get(i).isEmpty()) {
                Directive.named(locations.get(i).blocks().get(0), "try_files").stream()
                        .filter(tried -> !tried.arguments().stream().allMatch(each -> each.matches("(=|\\$uri).*")))
                        .forEach(redirects::add);
            }
        }
        redirects.forEach(each -> each.line().note("product.nginx.import.redirect", each.name()));
    }

    private Settings rule(Use use, Directive zone, List<MatchCase> keys, NginxVariables variables) {
        List<List<Rule.Key>> options = keys.stream()
                .filter(step -> !step.value().isEmpty())
                .map(step -> variables.key(step.value(), zone.line()))
                .distinct()
                .toList();
        List<Rule.Key> key = options.get(options.size() - 1);
        if (options.size() > 1) {
            zone.line().note("product.nginx.import.mixedKeys", Rule.KEY.kind().format(key));
        }
        Settings rule =
                Rule.of(use.limiter).settings().with(Rule.NAME, use.zone).with(Rule.KEY, key);
        rule = key.contains(Rule.Key.IP) ? rule.with(Rule.IPV6_PREFIX, 128L) : rule;
        rule = use.limiter.type().weighsCost() ? rule.with(Rule.COST, 1L) : rule;
        return use.dryRun ? rule.with(Rule.DRY_RUN, true) : rule;
    }

    private List<Use> uses(NginxLocations.Location location) {
        // A return in the location or its server answers before limits are looked at.
        List<List<Directive>> blocks = location.blocks();
        if (Stream.of(blocks.get(0), blocks.get(blocks.size() - 2))
                .anyMatch(block -> !Directive.named(block, "return").isEmpty())) {
            Directive.named(blocks.get(0), "limit_req")
                    .forEach(directive -> directive.line().note("product.nginx.import.returnFirst"));
            return List.of();
        }
        return Stream.of("limit_req", "limit_conn")
                .flatMap(name -> {
                    boolean dryRun = inherited(blocks, name + "_dry_run").stream()
                            .anyMatch(each -> each.argument(0).equals("on"));
                    return inherited(blocks, name).stream().map(each -> new Use(zoneName(each), limiter(each), dryRun));
                })
                .toList();
    }

    /** A block that has a directive of its own inherits none of that name. */
    private static List<Directive> inherited(List<List<Directive>> blocks, String name) {
        return blocks.stream()
                .map(block -> Directive.named(block, name))
                .filter(own -> !own.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private Spec<Algorithm> limiter(Directive use) {
        Directive zone = zones.get(zoneName(use));
        if (zone == null || !zone.name().equals(use.name() + "_zone")) {
            throw use.line().problem("product.nginx.import.undefinedZone", Words.quote(zoneName(use)), use.name());
        }
        if (use.name().equals("limit_conn")) {
            return new Spec<>(
                    new Concurrency(),
                    use.line().set("limit_conn", Settings.NONE, Concurrency.PERMITS, use.argument(1)));
        }
        String rate = zone.option("rate").orElseThrow(() -> zone.line().problem("product.nginx.import.needsRate"));
        Settings timed = zone.line().set("rate", Settings.NONE, Nginx.RATE, rate.matches("\\d+") ? rate + "r/s" : rate);
        return use.line().within("limit_req", () -> {
            for (String argument : use.arguments()) {
                if (!argument.matches("nodelay|(zone|burst|delay)=.+")) {
                    throw Words.unknown(
                            Message.of("product.nginx.import.argument"),
                            argument,
                            List.of("zone=", "burst=", "delay=", "nodelay"));
                }
            }
            Settings settings = timed.withText(Nginx.BURST, use.option("burst").orElse(""))
                    .withText(Nginx.DELAY, use.option("delay").orElse(""));
            return new Spec<>(
                    new Nginx(), use.arguments().contains("nodelay") ? settings.with(Nginx.NODELAY, true) : settings);
        });
    }
}
