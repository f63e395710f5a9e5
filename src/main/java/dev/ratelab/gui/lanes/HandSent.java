package dev.ratelab.gui.lanes;

import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Spot;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Bursts;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests sent by hand. They are kept as a bursts source, so they rewind, save and replay like any others. */
final class HandSent {
    private static final long BURST_SIZE = 10;

    private HandSent() {}

    /** The scenario with one more request, or burst, from this client. */
    static Scenario add(Scenario scenario, String client, long nanos, boolean burst) {
        String name = burst ? "Bursts by hand" : "Sent by hand";
        List<Source> sources = scenario.sources();
        for (int i = 0; i < sources.size(); i++) {
            Settings settings = sources.get(i).settings();
            boolean listed = settings.find(Source.PATTERN)
                    .filter(pattern -> pattern.type() instanceof Bursts
                            && !pattern.settings().has(Bursts.EVERY))
                    .isPresent();
            if (listed
                    && sources.get(i).name().startsWith(name)
                    && !sources.get(i).hidden()
                    && !settings.has(Source.FROM)
                    && settings.find(Source.CLIENT).equals(Optional.of(client))) {
                return scenario.change(
                        Scenario.ROOT.item(Scenario.TRAFFIC, i).typed(Source.PATTERN),
                        pattern -> pattern.with(
                                Bursts.AT,
                                Stream.concat(pattern.get(Bursts.AT).stream(), Stream.of(nanos))
                                        .sorted()
                                        .toList()));
            }
        }
        Settings source = Settings.NONE
                .with(
                        Source.NAME,
                        Words.unique(name, sources.stream().map(Source::name).toList()))
                .with(Source.CLIENT, client)
                .with(
                        Source.PATTERN,
                        new Spec<>(
                                new Bursts(),
                                Settings.NONE
                                        .with(Bursts.SIZE, burst ? BURST_SIZE : 1)
                                        .with(Bursts.AT, List.of(nanos))));
        return scenario.change(
                Scenario.ROOT, root -> Spot.withItems(root, Scenario.TRAFFIC, items -> items.add(source)));
    }

    /** The same, from one caller of the traffic, so that it has that caller's tier and address. */
    static Scenario add(Scenario scenario, Traffic traffic, int client, long nanos, boolean burst) {
        if (traffic.clients() == 0) {
            return add(scenario, "you", nanos, burst);
        }
        Scenario next = add(scenario, traffic.clientName(client), nanos, burst);
        int caller = IntStream.range(0, traffic.callers())
                .filter(each -> traffic.client(each) == client)
                .findFirst()
                .orElseThrow();
        if (next.sources().size() == scenario.sources().size()) {
            return next;
        }
        return next.change(
                Scenario.ROOT.item(Scenario.TRAFFIC, scenario.sources().size()), source -> {
                    Settings like = source.withText(Source.TIER, traffic.tier(caller));
                    boolean ownAddress = traffic.emitter(caller)
                                    .source()
                                    .settings()
                                    .has(Source.PATTERN)
                            && !traffic.emitter(caller).source().settings().has(Source.ADDRESSES);
                    return !ownAddress && traffic.origin(caller) instanceof Address address
                            ? like.with(Source.ADDRESSES, new AddressRange(address, 128))
                            : like;
                });
    }
}
