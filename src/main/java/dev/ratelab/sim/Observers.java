package dev.ratelab.sim;

/** Two observers as one. */
class Observers implements Observer {
    private final Observer first;
    private final Observer second;

    private Observers(Observer first, Observer second) {
        this.first = first;
        this.second = second;
    }

    static Observer of(Observer first, Observer second) {
        return first instanceof Bulk one
                        && second instanceof Bulk other
                        && one.singledOut() == Bulk.NOBODY
                        && other.singledOut() == Bulk.NOBODY
                ? new InBulk(one, other)
                : new Observers(first, second);
    }

    @Override
    public void arriving(SimulatedAttempt attempt) {
        first.arriving(attempt);
        second.arriving(attempt);
    }

    @Override
    public void queued(SimulatedAttempt attempt) {
        first.queued(attempt);
        second.queued(attempt);
    }

    @Override
    public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
        first.decided(attempt, verdict, nowNanos);
        second.decided(attempt, verdict, nowNanos);
    }

    @Override
    public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
        first.replied(attempt, reply, last, nowNanos);
        second.replied(attempt, reply, last, nowNanos);
    }

    @Override
    public void changed(long nowNanos) {
        first.changed(nowNanos);
        second.changed(nowNanos);
    }

    private static final class InBulk extends Observers implements Bulk {
        private final Bulk one;
        private final Bulk other;

        InBulk(Bulk one, Bulk other) {
            super(one, other);
            this.one = one;
            this.other = other;
        }

        @Override
        public boolean takesAnyPolicy() {
            return one.takesAnyPolicy() && other.takesAnyPolicy();
        }

        @Override
        public void decided(Batch batch) {
            one.decided(batch);
            other.decided(batch);
        }
    }
}
