package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import java.util.Optional;

/** An algorithm that holds a count against a {@link #LIMIT} for each {@link #WINDOW}. */
public interface Windowed extends Algorithm {
    @Override
    default Optional<Rate> stated(Settings settings) {
        return Optional.of(Rate.of(settings.get(LIMIT), settings.get(WINDOW)));
    }

    @Override
    default Gauge gauge(Settings settings) {
        return new Gauge("count", settings.get(LIMIT));
    }
}
