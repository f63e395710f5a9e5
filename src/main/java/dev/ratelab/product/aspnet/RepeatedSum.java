package dev.ratelab.product.aspnet;

/**
 * Adds one double to a sum many times, rounding exactly as a loop would. Multiplying instead would change decisions,
 * since ten steps of 0.1 fall short of 1, and looping would take 864,000 steps for a day of heartbeats.
 *
 * <p>Between two powers of two, doubles are evenly spaced, so after one step every step moves the same distance. The
 * sum can therefore leap to just below the next power, and the work grows with the logarithm of the steps.
 */
final class RepeatedSum {
    /** Up to this many steps, looping is quicker than leaping. */
    private static final int FEW = 32;

    private final double step;
    private double sum;

    RepeatedSum(double step) {
        this.step = step;
    }

    /** Adds the step until the sum reaches the target, at most this often, and returns how often. */
    long add(double start, long most, double target) {
        double x = start;
        long done = 0;
        while (done < most && x < target) {
            double next = x + step;
            done++;
            if (most - done > FEW && Math.abs(next) > FEW * step && Math.getExponent(next) == Math.getExponent(x)) {
                double stride = (next + step) - next;
                // The sum is negative only for the debt that a lowered limit leaves.
                double power = Math.scalb(next < 0 ? -1.0 : 2.0, Math.getExponent(next));
                double bound = Math.min(target, power);
                long leap = stride == 0 && next < target
                        ? most - done
                        : Math.max(0, Math.min(most - done, (long) Math.max(0, (bound - next) / stride) - 2));
                next += leap * stride;
                done += leap;
            }
            x = next;
        }
        sum = x;
        return done;
    }

    /** Where the last {@link #add} ended. */
    double sum() {
        return sum;
    }
}
