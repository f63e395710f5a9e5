package dev.ratelab.gui.cards;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Maps a slider's position, from 0 to 1, onto round values of one parameter. For a quantity without an upper limit, the value grows with the square of the position, up to a power of ten. That leaves room on both sides of the present value, whatever its size.
 *
 * @param suffix what follows the number to make text that the parameter reads: a unit, a period or a percent sign
 * @param unit the parameter's own quantity for a number of 1
 */
record SliderScale(double least, double most, double step, double power, String suffix, double unit) {
    private static final int STEPS = 100;

    /** A scale around a value, or around a usual one if there is none. Empty for kinds that are not quantities. */
    static Optional<SliderScale> around(Kind<?> kind, @Nullable Object value) {
        double quantity = quantity(value);
        if (kind instanceof Kind.Count count && count.min() >= 0) {
            double most = Math.min((double) count.max(), Math.max(STEPS, ceiling(quantity)));
            double step = Math.max(1, ceiling(most / 2) / STEPS);
            return Optional.of(new SliderScale((double) count.min(), most, step, 2, "", 1));
        }
        if (kind instanceof Kind.Duration span) {
            double nanos = quantity == 0 ? 10.0 * Durations.SECOND : quantity;
            String longUnit = nanos <= 5 * Durations.HOUR ? "m" : nanos <= 2 * Durations.DAY ? "h" : "d";
            String unit = nanos < Durations.SECOND ? "ms" : nanos <= 5 * Durations.MINUTE ? "s" : longUnit;
            double unitNanos = (double) Durations.parse("1" + unit);
            return Optional.of(open(nanos / unitNanos, span.minNanos() == 0, unit, unitNanos));
        }
        if (kind instanceof Kind.RequestRate speed) {
            String rate = value == null ? "1/s" : value.toString();
            // In a scale around 50 or more, every step is a whole number.
            double number = Math.max(speed.whole() ? STEPS / 2.0 : 0, value == null ? 1 : quantity);
            return Optional.of(open(number, false, rate.substring(rate.indexOf('/')), 1));
        }
        if (kind instanceof Kind.Decimal decimal) {
            SliderScale bounded = new SliderScale(decimal.min(), decimal.max(), 0.05, 1, "", 1);
            return Optional.of(
                    decimal.max() > STEPS ? open(Math.max(quantity, 0.1), decimal.min() == 0, "", 1) : bounded);
        }
        return kind instanceof Kind.Share ? Optional.of(new SliderScale(0, 100, 1, 1, "%", 0.01)) : Optional.empty();
    }

    private static SliderScale open(double number, boolean fromZero, String suffix, double unit) {
        double most = ceiling(number);
        return new SliderScale(fromZero ? 0 : most / STEPS, most, most / STEPS, 2, suffix, unit);
    }

    /** The power of ten that is at least twice the number. */
    private static double ceiling(double number) {
        return Math.pow(10, Math.ceil(Math.log10(2 * number)));
    }

    private static double quantity(@Nullable Object value) {
        return value instanceof Rate rate
                ? rate.count().doubleValue()
                : value instanceof Number number ? number.doubleValue() : 0;
    }

    double position(@Nullable Object value) {
        return Math.pow(Math.min(1, quantity(value) / unit / most), 1 / power);
    }

    /** Whether the scale still suits a value, so that the thumb need not jump. */
    boolean suits(@Nullable Object value) {
        double number = quantity(value) / unit;
        return (number == 0 || (number > step && number < most))
                && (!(value instanceof Rate) || value.toString().endsWith(suffix));
    }

    String text(double position) {
        return textOf(Math.round(most * Math.pow(position, power) / step));
    }

    /** The text of the round value this many steps from the given one. */
    String nudged(@Nullable Object value, int steps) {
        return textOf(Math.round(quantity(value) / unit / step) + steps);
    }

    private String textOf(long steps) {
        double number = Math.max(least, Math.min(most, steps * step));
        return Numbers.plain(new BigDecimal(number).round(new MathContext(12))) + suffix;
    }
}
