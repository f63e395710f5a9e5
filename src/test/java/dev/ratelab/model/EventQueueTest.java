package dev.ratelab.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class EventQueueTest {
    private record Entry(long due, int order) {}

    @Test
    void givesTheEarliestFirstAndTiesInTheOrderAdded() {
        SplittableRandom random = new SplittableRandom(1);
        PriorityQueue<Entry> expected =
                new PriorityQueue<>(Comparator.comparingLong(Entry::due).thenComparingInt(Entry::order));
        EventQueue agenda = new EventQueue();
        for (int step = 0; step < 20_000; step++) {
            // It swells and empties in turn.
            if (expected.isEmpty() || random.nextInt(10) < (step / 1000 % 2 == 0 ? 7 : 3)) {
                Entry entry = new Entry(random.nextInt(50) == 0 ? Durations.NEVER : random.nextInt(40), step);
                expected.add(entry);
                agenda.add(entry.due(), step, step + 1);
            } else {
                Entry first = expected.remove();
                assertThat(new Entry(agenda.nextDue(), agenda.subject())).isEqualTo(first);
                assertThat(agenda.detail()).isEqualTo(first.order() + 1);
                agenda.removeFirst();
            }
            if (step % 97 == 0) {
                EventQueue original = agenda;
                agenda = new EventQueue();
                agenda.copyFrom(original);
                original.add(0, -1, 0);
            }
            assertThat(agenda.size()).isEqualTo(expected.size());
        }
    }
}
