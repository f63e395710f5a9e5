package dev.ratelab.product.nginx;

import dev.ratelab.importing.ImportContext;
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
import dev.ratelab.product.nginx.NginxLocations.Location;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Turns each server of an nginx config that has limits into a policy. A fragment counts as the inside of http. */
final class NginxImporter {
    private static final String APPLIES = "applies";
    private static final String UNDERSTOOD = "limit_except|limit_(req|conn)(_zone|_status|_log_level|_dry_run)?";
    private static final List<String> ARGUMENTS = List.of("zone=", "burst=", "delay=", "nodelay");

    private final Map<String, Directive> zones = new LinkedHashMap<>();
    private final Set<Use> allUses = new HashSet<>();

    /** A limit_req or limit_conn. Those that are written alike are one rule, since they count in one zone. */
    private record Use(String zone, Spec<Algorithm> limiter, boolean dryRun) {}

    static void read(ImportContext config) {
        List<Directive> http = new ArrayList<>();
        for (Directive directive : new NginxReader(config).readConfig()) {
            http.addAll(directive.name().equals("http") ? directive.block() : List.of(directive));
        }
        NginxImporter importer = new NginxImporter();
        http.forEach(outer -> outer.flattened()
                .forEach(each -> importer.inspect(each, outer.name().equals("stream"))));
        List<Directive> outer = new ArrayList<>(http);
        List<Directive> servers = new ArrayList<>(Directive.named(http, "server"));
        if (outer.removeIf(directive -> directive.name().equals("location")) || servers.isEmpty()) {
            servers.add(new Directive("server", List.of(), Directive.named(http, "location"), config.line(1)));
        }
        Set<Settings> seen = new HashSet<>();
        for (Directive server : servers) {
            Policy policy = importer.policy(server, outer, new NginxVariables(http));
            if (seen.add(policy.settings().without(Policy.NAME))) {
                config.add(policy);
            }
        }
        importer.zones.forEach(importer::noteUses);
    }

    private void noteUses(String name, Directive zone) {
        long uses = allUses.stream().filter(use -> use.zone.equals(name)).count();
        if (uses != 1) {
            String key = uses == 0 ? "product.nginx.import.unusedZone" : "product.nginx.import.sharedZone";
            zone.note(key, Words.quote(name));
        }
    }

    private void inspect(Directive directive, boolean inStream) {
        String name = directive.name();
        if (inStream && name.equals("limit_conn")) {
            directive.note("product.nginx.import.streamLimit");
        } else if (!inStream && name.matches("limit_(req|conn)_zone")) {
            zones.put(zoneName(directive).replaceFirst(":.*", ""), directive);
        } else if (name.startsWith("limit_") && !name.matches(UNDERSTOOD)) {
            directive.line().leaveOut(Words.quote(name));
        } else if (name.endsWith("_lua_block")) {
            directive.note("product.nginx.import.lua");
        }
    }

    private static String zoneName(Directive use) {
        Optional<String> name = use.name().equals("limit_conn") ? Optional.of(use.argument(0)) : use.option("zone");
        return name.orElseThrow(() -> use.line().problem("product.nginx.import.needsZone", use.name()));
    }

    private Policy policy(Directive server, List<Directive> http, NginxVariables variables) {
        List<List<Directive>> blocks = List.of(server.block(), http);
        List<Location> locations = NginxLocations.of(new Location(Settings.NONE, blocks, server.line()));
        List<List<Use>> uses = locations.stream().map(this::uses).toList();
        Map<Settings, List<MatchCase>> rules = new LinkedHashMap<>();
        List<MatchCase> nowhere = MatchCase.always("");
        for (Use use : uses.stream().flatMap(List::stream).distinct().toList()) {
            allUses.add(use);
            Directive zone = Objects.requireNonNull(zones.get(use.zone));
            List<MatchCase> keys = variables.evaluate(zone.argument(0), zone.line());
            List<MatchCase> keyed =
                    MatchCase.expand(keys, key -> key.isEmpty() ? nowhere : MatchCase.always(APPLIES), zone.line());
            // Callers that are exempt in every location stay first in the list, so that they can become the allowlist.
            List<MatchCase> exempt =
                    keyed.stream().takeWhile(MatchCase::exempts).toList();
            if (exempt.size() == keyed.size()) {
                zone.note("product.nginx.import.emptyKey");
                continue;
            }
            List<MatchCase> cases = nowhere;
            for (int i = locations.size() - 1; i >= 0; i--) {
                Location location = locations.get(i);
                List<MatchCase> here = uses.get(i).contains(use) ? keyed.subList(exempt.size(), keyed.size()) : nowhere;
                cases = MatchCase.choose(location.match(), here, cases, location.line());
            }
            if (!cases.stream().allMatch(MatchCase::exempts)) {
                Settings rule = rule(use, zone, keys, variables);
                rules.put(rule, Stream.concat(exempt.stream(), cases.stream()).toList());
            }
        }
        if (!rules.isEmpty() && Set.copyOf(uses).size() > 1) {
            noteRedirects(server, locations, uses);
        }
        String name = Directive.named(server.block(), "server_name").stream()
                .flatMap(directive -> directive.arguments().stream())
                .filter(each -> !each.matches("_?"))
                .findFirst()
                .orElse("nginx");
        Settings policy = Settings.NONE.with(Policy.NAME, name).with(Policy.HEADERS, Headers.Style.NONE);
        Settings identify = withTrustedProxies(variables.identify(), blocks);
        policy = identify.given().isEmpty() ? policy : policy.with(Policy.IDENTIFY, identify);
        return MatchCase.policy(policy, rules);
    }

    private static Settings withTrustedProxies(Settings identify, List<List<Directive>> blocks) {
        List<AddressRange> proxies = new ArrayList<>();
        for (Directive proxy : inherited(blocks, "set_real_ip_from")) {
            try {
                proxies.add(AddressRange.parse(proxy.argument(0)));
            } catch (InputException e) {
                proxy.note("product.nginx.import.unknownProxy", Words.quote(proxy.argument(0)));
            }
            if (inherited(blocks, "real_ip_header").stream()
                    .noneMatch(header -> header.argument(0).equalsIgnoreCase(ForwardedFor.HEADER))) {
                proxy.note("product.nginx.import.otherProxyHeader", ForwardedFor.HEADER);
            }
        }
        return proxies.isEmpty() ? identify : identify.with(Identify.TRUSTED_PROXIES, proxies);
    }

    private static void noteRedirects(Directive server, List<Location> locations, List<List<Use>> uses) {
        Consumer<Directive> note = each -> each.note("product.nginx.import.redirect", each.name());
        Directive.named(server.flattened().toList(), "rewrite").forEach(note);
        for (int i = 0; i < locations.size(); i++) {
            List<Directive> unlimited =
                    uses.get(i).isEmpty() ? locations.get(i).blocks().get(0) : List.of();
            Directive.named(unlimited, "try_files").stream()
                    .filter(tried -> !tried.arguments().stream().allMatch(each -> each.matches("(=|\\$uri).*")))
                    .forEach(note);
        }
    }

    private static Settings rule(Use use, Directive zone, List<MatchCase> keys, NginxVariables variables) {
        List<List<Rule.Key>> options = keys.stream()
                .filter(step -> !step.exempts())
                .map(step -> variables.key(step.value(), zone.line()))
                .distinct()
                .toList();
        List<Rule.Key> key = options.get(options.size() - 1);
        if (options.size() > 1) {
            zone.note("product.nginx.import.mixedKeys", Rule.KEY.kind().format(key));
        }
        Settings rule =
                Rule.of(use.limiter).settings().with(Rule.NAME, use.zone).with(Rule.KEY, key);
        rule = key.contains(Rule.Key.IP) ? rule.with(Rule.IPV6_PREFIX, 128L) : rule;
        rule = use.limiter.type().weighsCost() ? rule.with(Rule.COST, 1L) : rule;
        return use.dryRun ? rule.with(Rule.DRY_RUN, true) : rule;
    }

    private List<Use> uses(Location location) {
        // A return in the location or its server answers before limits are looked at.
        List<List<Directive>> blocks = location.blocks();
        if (!inherited(List.of(blocks.get(0), blocks.get(blocks.size() - 2)), "return")
                .isEmpty()) {
            Directive.named(blocks.get(0), "limit_req").forEach(each -> each.note("product.nginx.import.returnFirst"));
            return List.of();
        }
        List<Use> uses = new ArrayList<>();
        for (String name : List.of("limit_req", "limit_conn")) {
            boolean dryRun = inherited(blocks, name + "_dry_run").stream()
                    .anyMatch(each -> each.argument(0).equals("on"));
            inherited(blocks, name).forEach(each -> uses.add(new Use(zoneName(each), limiter(each), dryRun)));
        }
        return uses;
    }

    /** A block that has a directive of its own inherits none of that name. */
    private static List<Directive> inherited(List<List<Directive>> blocks, String name) {
        Stream<List<Directive>> levels = blocks.stream().map(block -> Directive.named(block, name));
        return levels.dropWhile(List::isEmpty).findFirst().orElse(List.of());
    }

    private Spec<Algorithm> limiter(Directive use) {
        Directive zone = zones.get(zoneName(use));
        if (zone == null || !zone.name().equals(use.name() + "_zone")) {
            throw use.line().problem("product.nginx.import.undefinedZone", Words.quote(zoneName(use)), use.name());
        }
        if (use.name().equals("limit_conn")) {
            Settings permits = use.line().set("limit_conn", Settings.NONE, Concurrency.PERMITS, use.argument(1));
            return new Spec<>(new Concurrency(), permits);
        }
        String rate = zone.option("rate").orElseThrow(() -> zone.line().problem("product.nginx.import.needsRate"));
        Settings timed = zone.line().set("rate", Settings.NONE, Nginx.RATE, rate.matches("\\d+") ? rate + "r/s" : rate);
        return use.line().within("limit_req", () -> {
            for (String argument : use.arguments()) {
                if (!argument.matches("nodelay|(zone|burst|delay)=.+")) {
                    throw Words.unknown(Message.of("product.nginx.import.argument"), argument, ARGUMENTS);
                }
            }
            Settings settings = use.arguments().contains("nodelay") ? timed.with(Nginx.NODELAY, true) : timed;
            settings = settings.withText(Nginx.BURST, use.option("burst").orElse(""));
            settings = settings.withText(Nginx.DELAY, use.option("delay").orElse(""));
            return new Spec<>(new Nginx(), settings);
        });
    }
}
