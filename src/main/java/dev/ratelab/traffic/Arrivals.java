package dev.ratelab.traffic;

import dev.ratelab.model.Dice;
import dev.ratelab.model.Durations;

/** When a pattern's requests come, in nanoseconds after its source begins. It holds no state. */
public sealed interface Arrivals {
    /** When the pattern ends by itself, or never. */
    default long endNanos() {
        return Durations.NEVER;
    }

    /** Open-loop traffic, which comes whatever the replies are. */
    non-sealed interface Schedule extends Arrivals {
        /** The time of request number {@code at.count}, or never. Times do not go back. */
        long next(Position at, Dice dice);

        /** About how many requests come before this time. */
        double expected(long untilNanos);

        /** Whether each request picks its client at random, rather than in turn. */
        default boolean random() {
            return false;
        }
    }

    /** Closed-loop users, each of whom waits for a reply and thinks before asking again. */
    non-sealed interface Crowd extends Arrivals {
        int users();

        /** The first time from the given one at which this user sends its next request, or never. */
        long activeFrom(int user, long sent, long fromNanos);

        long thinkNanos(Dice dice);

        /** About when the last user has sent its last request, if each reply takes this long; never if users go on. */
        default long loopsEndNanos(long replyNanos) {
            return Durations.NEVER;
        }
    }

    /** How far a schedule has come. Each uses the fields it needs, and the engine can copy them without knowing which. */
    final class Position {
        long count;
        long nanos;
        long step;
        double volume;

        void copyFrom(Position other) {
            count = other.count;
            nanos = other.nanos;
            step = other.step;
            volume = other.volume;
        }
    }
}
