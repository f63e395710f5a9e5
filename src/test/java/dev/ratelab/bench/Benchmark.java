package dev.ratelab.bench;

/** Something worth timing. A new one is a class that implements this, and a line in {@link Benchmarks}. */
interface Benchmark {
    /** What {@code scripts/bench} calls it. */
    String name();

    String summary();

    void run(Bench bench) throws Exception;
}
