package dev.ratelab.limiter;

/** @deprecated Use {@link Algorithm#copiesProduct}, {@link Algorithm#caveat} and {@link Algorithm#shortCaveat}. */
@Deprecated
public interface ProductAlgorithm extends Algorithm {}
