package dev.ratelab.traffic;

import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Origin;
import dev.ratelab.traffic.replay.Log;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Numbers the clients, callers and operations of every source, and looks them up.
 *
 * <p>Those that exist at time zero come first. Those that a change brings follow in order of time. A change therefore
 * never alters an id that was in use before it, or the address that is made from that id.
 */
public abstract sealed class TrafficDirectory implements CallerDirectory permits Traffic {
    private record CallerRange(int firstCaller, Emitter emitter) {}

    private record LaterStage(PatternEmitter emitter, long fromNanos) {}

    /** By the name of the source, which is made unique, and in the order of the sources. */
    final Map<String, Emitter> emitters = new LinkedHashMap<>();

    private final ClientNames names = new ClientNames();
    private final List<Operation> operations = new ArrayList<>();
    private final List<CallerRange> callerRanges = new ArrayList<>();
    private final IntSummaryStatistics costs;
    private int callers;

    TrafficDirectory(Traffic.Recipe recipe, Map<Source, Log> logs, long startEpochNanos) {
        // Hidden sources get their names too, so that hiding one changes no other's random numbers.
        Map<String, Source> sources = new LinkedHashMap<>();
        recipe.sources().forEach(source -> sources.put(Words.unique(source.name(), sources.keySet()), source));
        sources.values().removeIf(Source::hidden);
        addStartingGroups(sources);

        List<LaterStage> later = new ArrayList<>();
        sources.forEach((name, source) -> {
            Log log = logs.get(source);
            if (log == null) {
                PatternEmitter emitter = new PatternEmitter(source, recipe.seed(), name);
                emitters.put(name, emitter);
                addNextStage(emitter);
                emitter.timeline.stream()
                        .skip(1)
                        .forEach(stage -> later.add(new LaterStage(emitter, stage.fromNanos())));
            } else {
                Emitter emitter = new LogEmitter(source, log, startEpochNanos, names, callers, operations.size());
                add(emitter, emitter.callers(), emitter.operations());
                if (emitter.callers() > 0) {
                    emitters.put(name, emitter);
                }
            }
        });
        later.sort(Comparator.comparingLong(LaterStage::fromNanos));
        later.forEach(stage -> addNextStage(stage.emitter()));
        costs = emitters.values().stream().flatMapToInt(Emitter::costs).summaryStatistics();
    }

    /** Numbered groups get their ids before single clients do, so that each group is one range of ids. */
    private void addStartingGroups(Map<String, Source> sources) {
        Map<String, Integer> sizes = new LinkedHashMap<>();
        sources.forEach((name, source) -> {
            Settings start = Source.CHANGES.at(source.settings(), 0);
            int clients = start.get(Source.CLIENTS).intValue();
            if (clients > 1 && !start.get(Source.HIDDEN)) {
                sizes.merge(start.find(Source.CLIENT).orElse(name), clients, Math::max);
            }
        });
        sizes.forEach((name, size) -> names.numbered(name, 1, size));
    }

    private void addNextStage(PatternEmitter emitter) {
        int callersBefore = emitter.callers();
        int operationsBefore = emitter.operations().size();
        emitter.addStage(names, callers, operations.size());
        add(
                emitter,
                emitter.callers() - callersBefore,
                emitter.operations()
                        .subList(operationsBefore, emitter.operations().size()));
    }

    private void add(Emitter emitter, int newCallers, List<Operation> newOperations) {
        if (newCallers > 0) {
            callerRanges.add(new CallerRange(callers, emitter));
        }
        callers += newCallers;
        operations.addAll(newOperations);
        if (callers > InputLimits.LOGGED_REQUESTS) {
            throw InputException.of("traffic.run.tooManyCallers", InputLimits.LOGGED_REQUESTS);
        }
    }

    /** Whether every request costs 1, so that cost and requests are the same unit. */
    public boolean hasUnitCosts() {
        return costs.getMin() >= 1 && costs.getMax() <= 1;
    }

    @Override
    public boolean hasFreeRequests() {
        return costs.getMin() == 0;
    }

    /** The tiers that callers have, in order of appearance. The empty tier stands for callers that have none. */
    public List<String> tiers() {
        return emitters.values().stream().flatMap(Emitter::tiers).distinct().toList();
    }

    public boolean hasAbuse() {
        return emitters.values().stream()
                .anyMatch(emitter -> emitter.timeline.stream()
                        .anyMatch(stage -> stage.settings().get(Source.ABUSIVE)));
    }

    /** The source that a caller belongs to. */
    public Emitter emitter(int caller) {
        return Sorted.floor(callerRanges, CallerRange::firstCaller, caller).emitter();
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
        Emitter emitter = emitter(caller);
        return emitter.abusive(caller - emitter.firstCaller);
    }

    @Override
    public List<Operation> operations() {
        return operations;
    }
}
