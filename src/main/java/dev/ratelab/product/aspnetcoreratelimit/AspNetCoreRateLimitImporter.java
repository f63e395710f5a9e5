package dev.ratelab.product.aspnetcoreratelimit;

import dev.ratelab.importing.AppSettings;
import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads AspNetCoreRateLimit's sections into one policy: the address middleware first, and then the client one. */
final class AspNetCoreRateLimitImporter implements Importer {
    private static final String DEFAULT_CLIENT_HEADER = "X-ClientId";

    @Override
    public About about() {
        return AppSettings.about("IpRateLimiting", "ClientRateLimiting");
    }

    @Override
    public void read(ConfigText config) {
        JsonValue root = config.json();
        List<RateLimitSection> sections = Stream.of("Ip", "Client")
                .filter(kind -> root.find(kind + "RateLimiting").isPresent())
                .map(kind -> new RateLimitSection(root, kind))
                .toList();
        List<AllowlistEntry> common =
                new ArrayList<>(sections.get(0).whitelist().stream().distinct().toList());
        common.retainAll(Set.copyOf(sections.get(sections.size() - 1).whitelist()));
        List<Rule> rules =
                sections.stream().flatMap(each -> each.rules(common).stream()).toList();
        Settings policy =
                Settings.NONE.with(Policy.NAME, "AspNetCoreRateLimit").with(Policy.CHARGE, Policy.Charge.IN_ORDER);
        Policy read =
                new Policy(common.isEmpty() ? policy : policy.with(Policy.ALLOW, List.copyOf(common))).withRules(rules);
        boolean readsClient = sections.stream().anyMatch(RateLimitSection::hasClientWhitelist)
                || rules.stream().anyMatch(rule -> rule.keyedBy(Rule.Key.CLIENT));
        config.result()
                .add(
                        readsClient
                                ? Identify.with(
                                        read, Identify.CLIENT, new Identify.Client(Optional.of(clientHeader(root))))
                                : read);
    }

    /** The library takes the header's name from the client section, even for the other section's whitelist. */
    private static HeaderName clientHeader(JsonValue root) {
        return root.find("ClientRateLimiting")
                .flatMap(section -> section.find("ClientIdHeader"))
                .map(name -> name.as(text -> HeaderName.parse("header:" + text)))
                .orElse(new HeaderName(DEFAULT_CLIENT_HEADER));
    }
}
