package dev.ratelab.traffic;

import dev.ratelab.model.Call;
import dev.ratelab.model.Directory;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Requests;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A scenario's sources, made ready to run any number of times with the same result. */
public final class Traffic implements Directory {
    public static final Instant DEFAULT_START = Instant.parse("2026-01-01T00:00:00Z");

    /** Everything that decides the traffic. Equal recipes give equal requests. */
    public record Recipe(List<Source> sources, long seed, Optional<Instant> start, Optional<Long> durationNanos) {}

    private final Recipe recipe;
    private final ClientNames names = new ClientNames();
    private final List<Emitter> emitters = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private final Map<Source, Log> logs = new HashMap<>();
    private final int[] firstCallers;
    private final long startEpochNanos;
    private final long endNanos;
    private int callers;

    public Traffic(Recipe recipe, Log.Reader reader) {
        this.recipe = recipe;
        List<Source> sources =
                recipe.sources().stream().filter(source -> !source.hidden()).toList();
        sources.stream()
                .filter(source -> source.settings().has(Source.LOG))
                .forEach(source -> logs.put(source, reader.read(source)));
        startEpochNanos = recipe.start()
                .map(Traffic::epochNanos)
                .orElseGet(() -> logs.values().stream()
                        .filter(log -> log.realTimes() && log.size() > 0)
                        .mapToLong(log -> log.timeNanos(0))
                        .min()
                        .orElse(epochNanos(DEFAULT_START)));
        addEmitters();
        firstCallers =
                emitters.stream().mapToInt(emitter -> emitter.firstCaller).toArray();
        endNanos = recipe.durationNanos().orElseGet(() -> naturalEnd(!logs.isEmpty()));
        checkSize();
    }

    /** The same sources with another seed and end. No log is read again. */
    public Traffic with(long seed, Optional<Long> durationNanos) {
        return new Traffic(
                new Recipe(recipe.sources(), seed, recipe.start(), durationNanos),
                source -> Objects.requireNonNull(logs.get(source)));
    }

    public static long epochNanos(Instant instant) {
        return instant.getEpochSecond() * Durations.SECOND + instant.getNano();
    }

    private void addEmitters() {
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
                int firstClient = size > 1 ? names.group(clientName.apply(i), size) : names.single(clientName.apply(i));
                emitter = new PatternEmitter(source, recipe.seed(), streams.get(i), firstClient, callers, calls.size());
            }
            if (emitter.callers() > 0) {
                emitters.add(emitter);
            }
            callers += emitter.callers();
            calls.addAll(emitter.calls());
            if (callers > Limits.LOGGED_REQUESTS) {
                throw new InputException("the sources have more than " + Numbers.grouped(Limits.LOGGED_REQUESTS)
                        + " clients between them");
            }
        }
    }

    private long naturalEnd(boolean hasLog) {
        long end = 0;
        for (Emitter emitter : emitters) {
            if (emitter.endNanos() != Durations.NEVER) {
                end = Math.max(end, emitter.endNanos());
            } else if (!hasLog) {
                throw new InputException("is needed, such as \"1m\", because the source "
                                + Words.quote(emitter.source.name()) + " never ends")
                        .at("duration");
            }
        }
        if (end > Limits.SIMULATED_NANOS) {
            throw new InputException("the traffic runs past the limit of 10 years"
                    + (hasLog
                            ? "; if a log has a stray date, ratelab inspect shows it and since or before leaves it out"
                            : ""));
        }
        return end;
    }

    private void checkSize() {
        if (logs.values().stream().mapToLong(Log::size).sum() > Limits.LOGGED_REQUESTS) {
            throw new InputException(
                    "the logs hold more than the limit of " + Numbers.grouped(Limits.LOGGED_REQUESTS) + " requests");
        }
        if (expected() > Limits.GENERATED_REQUESTS) {
            throw new InputException(
                    "the traffic comes to about " + Numbers.grouped(expected()) + " requests, past the limit of "
                            + Numbers.grouped(Limits.GENERATED_REQUESTS) + "; lower a rate or the duration");
        }
    }

    public Recipe recipe() {
        return recipe;
    }

    public long startEpochNanos() {
        return startEpochNanos;
    }

    /** First attempts arrive before this. */
    public long endNanos() {
        return endNanos;
    }

    /** About how many open-loop requests there are. */
    public long expected() {
        return Math.round(emitters.stream()
                .mapToDouble(emitter -> emitter.expected(endNanos))
                .sum());
    }

    public RequestStream stream() {
        return new RequestStream(emitters.stream()
                .flatMap(emitter -> emitter.feed(endNanos).stream())
                .toList());
    }

    /** The open-loop requests in order. A block holds its requests only until the next is taken. */
    public Iterable<Requests> blocks() {
        return () -> {
            RequestStream stream = stream();
            UnaryOperator<Requests> refill = block -> {
                stream.fill(block);
                return block;
            };
            return Stream.iterate(refill.apply(new Requests(1024)), block -> block.size > 0, refill)
                    .iterator();
        };
    }

    /** When the first request comes, or 0 if that is not known ahead. */
    public long firstNanos() {
        Requests first = new Requests(1);
        stream().fill(first);
        return first.size == 0 || !crowds().isEmpty() ? 0 : first.timeNanos[0];
    }

    /** The sources of closed-loop users. */
    public List<PatternEmitter> crowds() {
        return emitters.stream()
                .flatMap(emitter ->
                        emitter instanceof PatternEmitter pattern && pattern.arrivals() instanceof Arrivals.Crowd
                                ? Stream.of(pattern)
                                : Stream.empty())
                .toList();
    }

    /** Whether replies change what is sent, so that each policy meets its own attempts. */
    public boolean reacts() {
        return !crowds().isEmpty()
                || emitters.stream().anyMatch(emitter -> !emitter.retry().equals(Retry.NEVER));
    }

    /** The name of a log that does not say how long its requests took. */
    public Optional<String> logWithoutDurations() {
        return logEmitters()
                .filter(emitter -> !emitter.log().hasDurations())
                .map(emitter -> emitter.source.name())
                .findFirst();
    }

    /** What the user should know about how the logs were read. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        logEmitters().forEach(emitter -> {
            emitter.log().notes().forEach(note -> notes.add(emitter.source.name() + ": " + note));
            long outside = emitter.log().size() - (long) emitter.expected(endNanos);
            if (outside > 0) {
                notes.add(emitter.source.name() + ": left out " + Words.count(outside, "row")
                        + " outside the scenario's start and duration");
            }
        });
        return notes;
    }

    private Stream<LogEmitter> logEmitters() {
        return emitters.stream().filter(LogEmitter.class::isInstance).map(LogEmitter.class::cast);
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
        return names.name(client);
    }

    /** The id of the client with this name. */
    public OptionalInt findClient(String name) {
        return names.find(name);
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
    public List<Call> calls() {
        return calls;
    }
}
