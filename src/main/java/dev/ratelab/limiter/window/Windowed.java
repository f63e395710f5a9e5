package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Algorithm;

/** @deprecated Test whether {@link Algorithm#shape} is a {@code Shape.Window}. */
@Deprecated
public interface Windowed extends Algorithm {}
