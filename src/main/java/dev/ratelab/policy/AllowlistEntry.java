package dev.ratelab.policy;

import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import java.util.Optional;

/** An allowlist entry: a client's name, and also a range if it reads as one. */
public record AllowlistEntry(String text, Optional<AddressRange> range) {
    public static AllowlistEntry parse(String typed) {
        String text = Kinds.NAME.parse(typed);
        // Text shaped like an address is held to being one, so that a slip does not become a name that matches nobody.
        boolean meantAsRange = text.matches(
                "\\d+(\\.\\d+){2,}(/.*)?|[\\p{XDigit}.:]*::[\\p{XDigit}.:]*(/.*)?|[\\p{XDigit}]*[.:][\\p{XDigit}.:]*/\\d*");
        return new AllowlistEntry(
                text,
                meantAsRange || Address.parse(text).isPresent()
                        ? Optional.of(AddressRange.parse(text))
                        : Optional.empty());
    }

    @Override
    public String toString() {
        return text;
    }
}
