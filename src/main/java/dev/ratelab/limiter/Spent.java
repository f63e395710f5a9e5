package dev.ratelab.limiter;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * The cost that a key has spent, as an exact fraction. It passes from one limiter to the next at a change, so that only
 * the next one rounds it, once, and against the caller.
 *
 * @param denominator above zero
 */
public record Spent(BigDecimal numerator, BigDecimal denominator) {
    public static Spent of(long cost) {
        return new Spent(BigDecimal.valueOf(cost), BigDecimal.ONE);
    }

    public static Spent ofParts(BigInteger parts, long partsPerUnit) {
        return new Spent(new BigDecimal(parts), BigDecimal.valueOf(partsPerUnit));
    }

    /** What is missing from a bucket that counts its tokens in a double. */
    public static Spent missing(double capacity, double tokens) {
        return new Spent(new BigDecimal(capacity).subtract(new BigDecimal(tokens)), BigDecimal.ONE);
    }

    public Spent plus(double cost) {
        return new Spent(numerator.add(new BigDecimal(cost).multiply(denominator)), denominator);
    }

    Spent minus(Spent other) {
        BigDecimal difference = numerator.multiply(other.denominator).subtract(other.numerator.multiply(denominator));
        return new Spent(difference, denominator.multiply(other.denominator));
    }

    Spent atMost(long cost) {
        return whole() > cost ? of(cost) : this;
    }

    Spent atLeast(long cost) {
        return whole() <= cost ? of(cost) : this;
    }

    /** Rounded up to whole units. */
    public long whole() {
        return inParts(1).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    /** Rounded up to parts of a unit. */
    public BigInteger inParts(long partsPerUnit) {
        return inParts(BigDecimal.valueOf(partsPerUnit));
    }

    public BigInteger inParts(BigDecimal partsPerUnit) {
        return numerator
                .multiply(partsPerUnit)
                .divide(denominator, 0, RoundingMode.CEILING)
                .toBigInteger();
    }

    /** The tokens that this leaves in a bucket, rounded down to a double. They are negative for a debt. */
    public double tokensLeftOf(double capacity) {
        BigDecimal left = new BigDecimal(capacity).multiply(denominator).subtract(numerator);
        double nearest = left.divide(denominator, MathContext.DECIMAL128).doubleValue();
        boolean roundedUp = new BigDecimal(nearest).multiply(denominator).compareTo(left) > 0;
        return Math.min(capacity, roundedUp ? Math.nextDown(nearest) : nearest);
    }
}
