package dev.ratelab.model.net;

/** Where a request came from. */
public sealed interface Origin permits Address, Origin.Named {
    /** A value that is not an address, and is keyed as text. */
    record Named(String text) implements Origin {
        @Override
        public String toString() {
            return text;
        }
    }

    static Origin of(String text) {
        return Address.parse(text).<Origin>map(address -> address).orElseGet(() -> new Named(text));
    }
}
