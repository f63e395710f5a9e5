package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Requests;
import dev.ratelab.model.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A scenario's sources, made ready to run any number of times with the same result. */
public final class Traffic extends Callers {
    public static final Instant DEFAULT_START = Instant.parse("2026-01-01T00:00:00Z");

    /** Everything that decides the traffic. Equal recipes give equal requests. */
    public record Recipe(List<Source> sources, long seed, Optional<Instant> start, Optional<Long> durationNanos) {}

    private final Recipe recipe;
    private final Map<Source, Log> logs;
    private final long startEpochNanos;
    private final long endNanos;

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
        Map<Source, Log> logs = new HashMap<>();
        recipe.sources().stream()
                .filter(source -> !source.hidden() && source.settings().has(Source.LOG))
                .forEach(source -> logs.put(source, reader.read(source)));
        return logs;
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

    public static long epochNanos(Instant instant) {
        return instant.getEpochSecond() * Durations.SECOND + instant.getNano();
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
}
