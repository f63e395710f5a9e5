package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.trace.Focus;
import dev.ratelab.model.Operation;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.pattern.Bursts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Requests sent by hand. They are kept as a bursts source, so they rewind, save and replay like any others. */
final class ManualRequests {
    private static final long BURST_SIZE = 10;

    private ManualRequests() {}

    /** The scenario with one more request, or burst, from this client. */
    static Scenario add(Scenario scenario, String client, long nanos, boolean burst) {
        String name = Message.of(burst ? "gui.lanes.lanes.burstsByHand" : "gui.lanes.lanes.sentByHand")
                .english();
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
                    && !settings.has(Source.CHANGES)
                    && settings.find(Source.CLIENT).equals(Optional.of(client))) {
                return scenario.change(Scenario.ROOT.item(Scenario.TRAFFIC, i).typed(Source.PATTERN), pattern -> {
                    List<Long> times = new ArrayList<>(pattern.get(Bursts.AT));
                    times.add(nanos);
                    return pattern.with(Bursts.AT, times.stream().sorted().toList());
                });
            }
        }
        Settings bursts =
                Settings.NONE.with(Bursts.SIZE, burst ? BURST_SIZE : 1).with(Bursts.AT, List.of(nanos));
        Settings source = Settings.NONE.with(Source.NAME, name).with(Source.CLIENT, client);
        return scenario.plus(new Source(source.with(Source.PATTERN, new Spec<>(new Bursts(), bursts))));
    }

    /** The same, with the tier, address and endpoint of the key that a lane draws, so that it meets the same rules. */
    static Scenario add(Scenario scenario, Traffic traffic, Optional<Focus> focus, long nanos, boolean burst) {
        if (traffic.clients() == 0) {
            return add(scenario, Message.of("gui.lanes.lanes.you").english(), nanos, burst);
        }
        int client = focus.map(Focus::client).orElse(0);
        Scenario next = add(scenario, traffic.clientName(client), nanos, burst);
        if (next.sources().size() == scenario.sources().size()) {
            return next;
        }
        Optional<SimulatedAttempt> probe =
                focus.flatMap(Focus::probe).filter(attempt -> traffic.client(attempt.caller) == client);
        int caller = probe.map(attempt -> attempt.caller)
                .orElseGet(() -> IntStream.range(0, traffic.callers())
                        .filter(each -> traffic.client(each) == client)
                        .findFirst()
                        .orElseThrow());
        Operation call = probe.map(attempt -> traffic.operations().get(attempt.operation))
                .orElse(Operation.DEFAULT);
        return next.change(
                Scenario.ROOT.item(Scenario.TRAFFIC, scenario.sources().size()),
                source -> like(source, traffic, caller, call));
    }

    private static Settings like(Settings source, Traffic traffic, int caller, Operation call) {
        Settings like = source.withText(Source.TIER, traffic.tier(caller));
        Settings original = traffic.emitter(caller).source().settings();
        if ((original.has(Source.LOG) || original.has(Source.ADDRESSES))
                && traffic.origin(caller) instanceof Address address) {
            like = like.with(Source.ADDRESSES, new AddressRange(address, 128));
        }
        String endpoint = call.method() + " " + call.path();
        // A log can hold requests that cannot be written as an endpoint.
        if (!endpoint.equals("GET /") && endpoint.matches("[A-Z]+ /[^\\s,;()]*")) {
            like = like.withText(Source.ENDPOINTS, endpoint);
        }
        return call.status() >= 400 ? like.with(Source.FAILURES, 1.0) : like;
    }
}
