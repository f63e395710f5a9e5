package dev.ratelab.traffic;

import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Who sends a scenario's traffic: it numbers the clients, callers and calls of every source, and looks them up. */
public abstract sealed class Callers implements CallerDirectory permits Traffic {
    final List<Emitter> emitters = new ArrayList<>();
    private final ClientNames names = new ClientNames();
    private final List<Operation> calls = new ArrayList<>();
    private final int[] firstCallers;
    private final IntSummaryStatistics costs;
    private int callers;

    Callers(Traffic.Recipe recipe, Map<Source, Log> logs, long startEpochNanos) {
        // Hidden sources keep their names, so that hiding one changes no other's random stream.
        List<String> streams = new ArrayList<>();
        recipe.sources().forEach(source -> streams.add(Words.unique(source.name(), streams)));
        IntFunction<Settings> settings = i -> recipe.sources().get(i).settings();
        IntFunction<String> clientName =
                i -> settings.apply(i).find(Source.CLIENT).orElse(streams.get(i));
        IntUnaryOperator clients = i -> settings.apply(i).get(Source.CLIENTS).intValue();
        List<Integer> shown = IntStream.range(0, streams.size())
                .filter(i -> !recipe.sources().get(i).hidden())
                .boxed()
                .toList();
        Map<String, Integer> groups = new LinkedHashMap<>();
        shown.stream()
                .filter(i -> clients.applyAsInt(i) > 1)
                .forEach(i -> groups.merge(clientName.apply(i), clients.applyAsInt(i), Math::max));
        groups.forEach(names::group);
        for (int i : shown) {
            Source source = recipe.sources().get(i);
            Log log = logs.get(source);
            Emitter emitter;
            if (log != null) {
                emitter = new LogEmitter(source, log, startEpochNanos, names, callers, calls.size());
            } else {
                int size = clients.applyAsInt(i);
                int firstClient = size > 1 ? names.group(clientName.apply(i), size) : single(clientName.apply(i));
                emitter = new PatternEmitter(source, recipe.seed(), streams.get(i), firstClient, callers, calls.size());
            }
            if (emitter.callers() > 0) {
                emitters.add(emitter);
            }
            callers += emitter.callers();
            calls.addAll(emitter.calls());
            if (callers > InputLimits.LOGGED_REQUESTS) {
                throw new InputException("the sources have more than " + Numbers.grouped(InputLimits.LOGGED_REQUESTS)
                        + " clients between them");
            }
        }
        firstCallers =
                emitters.stream().mapToInt(emitter -> emitter.firstCaller).toArray();
        costs = emitters.stream().flatMapToInt(Emitter::costs).summaryStatistics();
    }

    /** Requests that are sent by hand name a log's client by its pseudonym. */
    private int single(String name) {
        OptionalInt logged = Pseudonyms.isOne(name) ? names.lookUp(name) : OptionalInt.empty();
        return logged.orElseGet(() -> names.single(name));
    }

    /** Whether every request costs 1, so that cost and requests are the same unit. */
    public boolean hasUnitCosts() {
        return costs.getMin() >= 1 && costs.getMax() <= 1;
    }

    @Override
    public boolean hasFreeRequests() {
        return costs.getMin() == 0;
    }

    /** The tiers that callers have, in order of appearance; one is empty if some have none. */
    public List<String> tiers() {
        return emitters.stream().flatMap(Emitter::tiers).distinct().toList();
    }

    public boolean hasAbuse() {
        return emitters.stream().anyMatch(Emitter::abusive);
    }

    public Emitter emitter(int caller) {
        int found = Arrays.binarySearch(firstCallers, caller);
        return emitters.get(found >= 0 ? found : -found - 2);
    }

    @Override
    public int clients() {
        return names.count();
    }

    @Override
    public String clientName(int client) {
        return names.shownName(client);
    }

    @Override
    public String clientKey(int client) {
        return names.name(client);
    }

    /** The id of the client with this name or pseudonym. */
    public OptionalInt findClient(String name) {
        return names.lookUp(Words.composed(name));
    }

    @Override
    public int callers() {
        return callers;
    }

    @Override
    public int client(int caller) {
        Emitter emitter = emitter(caller);
        return emitter.client(caller - emitter.firstCaller);
    }

    @Override
    public Origin origin(int caller) {
        Emitter emitter = emitter(caller);
        return emitter.origin(caller - emitter.firstCaller);
    }

    @Override
    public String tier(int caller) {
        Emitter emitter = emitter(caller);
        return emitter.tier(caller - emitter.firstCaller);
    }

    @Override
    public boolean abusive(int caller) {
        return emitter(caller).abusive();
    }

    @Override
    public List<Operation> calls() {
        return calls;
    }
}
