package dev.ratelab.limiter;

import dev.ratelab.text.Message;

/** An algorithm that copies one real product's rule, quirks included. */
public interface ProductAlgorithm extends Algorithm {
    /** What the model leaves out or idealises, for showing wherever it is chosen. */
    Message caveat();
}
