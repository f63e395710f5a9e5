package dev.ratelab.chart;

/** A drawing with the size to save it at. */
public record Figure(Drawing drawing, int width, int height) {}
