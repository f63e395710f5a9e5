package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.pattern.Arrivals;
import dev.ratelab.traffic.replay.Log;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scenario's sources, made ready to run any number of times with the same result. */
public final class Traffic extends Callers {
    public static final Instant DEFAULT_START = Instant.parse("2026-01-01T00:00:00Z");

    /** Everything that decides the traffic. Equal recipes give equal requests. */
    public record Recipe(List<Source> sources, long seed, Optional<Instant> start, Optional<Long> durationNanos) {}

    private final Recipe recipe;
    private final Map<Source, Log> logs;
    private final long startEpochNanos;
    private final long endNanos;
    private @Nullable Traffic atOnce;

    public Traffic(Recipe recipe, Log.Reader reader) {
        this(recipe, read(recipe, reader));
    }

    private Traffic(Recipe recipe, Map<Source, Log> logs) {
        super(recipe, logs, startOf(recipe, logs));
        this.recipe = recipe;
        this.logs = logs;
        startEpochNanos = startOf(recipe, logs);
        endNanos = recipe.durationNanos().orElseGet(() -> naturalEnd(!logs.isEmpty()));
        checkSize();
    }

    private static Map<Source, Log> read(Recipe recipe, Log.Reader reader) {
        Map<Source, Log> logs = new LinkedHashMap<>();
        recipe.sources().stream()
                .filter(source -> !source.hidden() && source.settings().has(Source.LOG))
                .forEach(source -> logs.put(source, reader.read(source)));
        if (!logs.isEmpty()
                && recipe.sources().stream()
                        .filter(source -> !source.hidden())
                        .allMatch(source -> isFilteredOut(logs.get(source)))) {
            Map.Entry<Source, Log> first = logs.entrySet().iterator().next();
            throw Log.nonePasses(first.getValue().rows()).at(first.getKey().name());
        }
        return logs;
    }

    private static boolean isFilteredOut(@Nullable Log log) {
        return log != null && log.kept() != null && log.size() == 0;
    }

    private static long startOf(Recipe recipe, Map<Source, Log> logs) {
        return recipe.start()
                .map(Traffic::epochNanos)
                .orElseGet(() -> logs.values().stream()
                        .filter(log -> log.realTimes() && log.size() > 0)
                        .mapToLong(log -> log.timeNanos(0))
                        .min()
                        .orElse(epochNanos(DEFAULT_START)));
    }

    /** The same sources with another seed and end. No log is read again. */
    public Traffic with(long seed, Optional<Long> durationNanos) {
        return new Traffic(
                new Recipe(recipe.sources(), seed, recipe.start(), durationNanos),
                source -> Objects.requireNonNull(logs.get(source)));
    }

    /**
     * A log of whole seconds does not say when in its second a request came. This traffic spreads them evenly, and the
     * traffic returned has them all at once. Results are given for both. It is empty if the times are known.
     */
    public synchronized Optional<Traffic> atOnce() {
        if (atOnce == null && logs.values().stream().anyMatch(Log::unsettled)) {
            atOnce = with(source -> source, (source, log) -> log.atOnce());
        }
        return Optional.ofNullable(atOnce);
    }

    /** This traffic, and then the traffic {@link #atOnce} if there is one. */
    public List<Traffic> ends() {
        return Stream.concat(Stream.of(this), atOnce().stream()).toList();
    }

    /** The same traffic with each source of a pattern, and each log, changed. No log is read again. */
    public Traffic with(UnaryOperator<Source> patterns, BiFunction<Source, Log, Log> replayed) {
        List<Source> sources = recipe.sources().stream()
                .map(source -> source.logs().isEmpty() ? patterns.apply(source) : source)
                .toList();
        return new Traffic(
                new Recipe(sources, recipe.seed(), recipe.start(), recipe.durationNanos()),
                source -> replayed.apply(source, Objects.requireNonNull(logs.get(source))));
    }

    /** Each log that is replayed, by its source. */
    public Map<Source, Log> logs() {
        return Collections.unmodifiableMap(logs);
    }

    /** Closed-loop users send nothing from this time on. Without a duration, those with loops send them all. */
    public long stopNanos(PatternEmitter crowd) {
        boolean runsItsLoops =
                recipe.durationNanos().isEmpty() && logs.isEmpty() && crowd.loopsEndNanos() != Durations.NEVER;
        return Math.min(runsItsLoops ? Durations.NEVER : endNanos, crowd.untilNanos());
    }

    public static long epochNanos(Instant instant) {
        return instant.getEpochSecond() * Durations.SECOND + instant.getNano();
    }

    private long naturalEnd(boolean hasLog) {
        long end = 0;
        for (Emitter emitter : emitters) {
            if (emitter.endNanos() != Durations.NEVER) {
                end = Math.max(end, emitter.endNanos());
            } else if (hasLog) {
                refuseStrayDates(emitter.source);
            } else if (emitter instanceof PatternEmitter pattern && pattern.loopsEndNanos() != Durations.NEVER) {
                end = Math.max(end, pattern.loopsEndNanos());
            } else {
                throw new InputException("is needed, such as \"1m\", because the source "
                                + Words.quote(emitter.source.name()) + " never ends")
                        .at("duration");
            }
        }
        if (end > InputLimits.SIMULATED_NANOS) {
            throw new InputException("the traffic runs past the limit of 10 years"
                    + strayDate().map(stray -> "; " + stray).orElse(""));
        }
        return end;
    }

    private void refuseStrayDates(Source endless) {
        strayDate().ifPresent(stray -> {
            throw new InputException(Words.quote(endless.name()) + " would last as long as the log, but " + stray);
        });
    }

    private Optional<String> strayDate() {
        return logEmitters()
                .flatMap(emitter ->
                        emitter.log().strayDate().map(stray -> "in " + emitter.source.name() + ", " + stray).stream())
                .findFirst();
    }

    private void checkSize() {
        if (logs.values().stream().mapToLong(Log::size).sum() > InputLimits.LOGGED_REQUESTS) {
            throw new InputException("the logs hold more than the limit of "
                    + Numbers.grouped(InputLimits.LOGGED_REQUESTS) + " requests");
        }
        if (expected() > InputLimits.GENERATED_REQUESTS) {
            throw new InputException(
                    "the traffic comes to about " + Numbers.grouped(expected()) + " requests, past the limit of "
                            + Numbers.grouped(InputLimits.GENERATED_REQUESTS) + "; lower a rate or the duration");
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
    public Iterable<RequestBlock> blocks() {
        return () -> {
            RequestStream stream = stream();
            UnaryOperator<RequestBlock> refill = block -> {
                stream.fill(block);
                return block;
            };
            return Stream.iterate(refill.apply(new RequestBlock(1024)), block -> block.size > 0, refill)
                    .iterator();
        };
    }

    /** When the first request comes, or 0 if that is not known ahead. */
    public long firstNanos() {
        RequestBlock first = new RequestBlock(1);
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
        recipe.sources().stream()
                .filter(source -> isFilteredOut(logs.get(source)))
                .forEach(source -> notes.add(source.name() + ": no request passes the filters"));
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
}
