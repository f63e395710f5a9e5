package dev.ratelab.serve;

import dev.ratelab.policy.Visitor;
import org.jspecify.annotations.Nullable;

/**
 * One real request, at a time counted from the server's first.
 *
 * @param shared what Redis made of it, where Redis decides
 */
record Hit(long nanos, Visitor visitor, @Nullable Shared shared) implements Journal.Entry {
    /** A verdict, and the cost that still fitted afterwards, or -1 if that is not known. */
    record Shared(long verdict, long remaining) {}
}
