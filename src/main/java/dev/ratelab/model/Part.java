package dev.ratelab.model;

import dev.ratelab.text.Message;
import java.util.List;

/** A field that holds further objects. */
public sealed interface Part<T> extends Field<T> {
    /** One optional object. */
    record Group(String name, Section section, Message help) implements Part<Settings> {
        @Override
        public boolean required() {
            return false;
        }
    }

    /** An array of objects, which if required may not be empty. */
    record Many(String name, Section section, boolean required, int most, Message help)
            implements Part<List<Settings>> {
        public void checkSize(int size) {
            if (size > most) {
                throw new InputException(
                        Numbers.grouped(size) + " " + name + " are past the limit of " + Numbers.grouped(most));
            }
            if (size == 0 && required) {
                throw new InputException("needs at least one " + section.noun());
            }
        }
    }

    /** An object whose "type" says which parameters it has. */
    record Typed<D extends Declared>(String name, List<D> types, boolean required, Message help)
            implements Part<Spec<D>> {}
}
