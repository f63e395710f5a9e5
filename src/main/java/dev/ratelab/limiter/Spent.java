package dev.ratelab.limiter;

import java.math.BigInteger;

/**
 * The cost that a key has spent, as an exact fraction. It passes from one limiter to the next at a change, so that only
 * the next one rounds it, once, and against the caller.
 */
public record Spent(BigInteger numerator, BigInteger denominator) {
    /** A double is a whole number of this many bits and one more, times a power of two. */
    private static final int FRACTION_BITS = 52;

    private static final BigInteger MOST_WHOLE = BigInteger.valueOf(Long.MAX_VALUE);

    public static Spent of(long cost) {
        return new Spent(BigInteger.valueOf(cost), BigInteger.ONE);
    }

    public static Spent ofParts(BigInteger parts, long partsPerUnit) {
        return new Spent(parts, BigInteger.valueOf(partsPerUnit));
    }

    /** What is missing from a bucket that counts its tokens in a double. */
    public static Spent missing(double capacity, double tokens) {
        return exactly(capacity).minus(exactly(tokens));
    }

    /** The value of a double that is within the range of a long. */
    public static Spent exactly(double cost) {
        int shift = cost == (long) cost ? 0 : FRACTION_BITS - Math.getExponent(cost);
        return new Spent(BigInteger.valueOf((long) Math.scalb(cost, shift)), BigInteger.ONE.shiftLeft(shift));
    }

    public Spent plus(Spent other) {
        BigInteger sum = numerator.multiply(other.denominator).add(other.numerator.multiply(denominator));
        return new Spent(sum, denominator.multiply(other.denominator));
    }

    public Spent minus(Spent other) {
        return plus(new Spent(other.numerator.negate(), other.denominator));
    }

    public Spent times(double factor) {
        Spent other = exactly(factor);
        return new Spent(numerator.multiply(other.numerator), denominator.multiply(other.denominator));
    }

    /** The divisor must be above zero. */
    public Spent dividedBy(double divisor) {
        Spent other = exactly(divisor);
        return new Spent(numerator.multiply(other.denominator), denominator.multiply(other.numerator));
    }

    Spent atMost(long cost) {
        return whole() > cost ? of(cost) : this;
    }

    Spent atLeast(long cost) {
        return whole() <= cost ? of(cost) : this;
    }

    /** Rounded up to whole units, and held within the range of a long. */
    public long whole() {
        return roundedUp(numerator).min(MOST_WHOLE).max(MOST_WHOLE.negate()).longValue();
    }

    /** Rounded up to parts of a unit. */
    public BigInteger inParts(long partsPerUnit) {
        return roundedUp(numerator.multiply(BigInteger.valueOf(partsPerUnit)));
    }

    private BigInteger roundedUp(BigInteger dividend) {
        // A change divides several times for each key, and nearly always a long will do.
        if (dividend.bitLength() < Long.SIZE - 1 && denominator.bitLength() < Long.SIZE - 1) {
            return BigInteger.valueOf(-Math.floorDiv(-dividend.longValue(), denominator.longValue()));
        }
        BigInteger[] result = dividend.divideAndRemainder(denominator);
        return result[1].signum() > 0 ? result[0].add(BigInteger.ONE) : result[0];
    }

    /** The tokens that this leaves in a bucket, rounded down to a double. They are negative for a debt. */
    public double tokensLeftOf(double capacity) {
        Spent debt = minus(exactly(capacity));
        // Scaled to about 60 bits, the tokens fit a long and are finer than any double.
        int shift = 60 - debt.numerator.bitLength() + debt.denominator.bitLength();
        long scaled = -debt.roundedUp(debt.numerator.shiftLeft(shift)).longValue();
        double nearest = (double) scaled;
        return Math.min(capacity, Math.scalb((long) nearest > scaled ? Math.nextDown(nearest) : nearest, -shift));
    }
}
