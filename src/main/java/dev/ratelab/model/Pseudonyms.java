package dev.ratelab.model;

import dev.ratelab.model.net.Address;
import java.util.regex.Pattern;

/** Stable names for clients whose own names are secrets, such as API keys. */
public final class Pseudonyms {
    private static final String PREFIX = "key-";
    private static final int DIGITS = 16;
    private static final Pattern PSEUDONYM = Pattern.compile(PREFIX + "[0-9a-f]{" + DIGITS + "}");
    private static final int SHORTEST_TOKEN = 16;

    private static final int SHORTEST_MIXED_TOKEN = 12;

    private Pseudonyms() {}

    /** The start of the key's SHA-256. A pseudonym stays as it is, so a saved log shows the same names as its source. */
    public static String of(String key) {
        return isPseudonym(key) ? key : PREFIX + Digest.SHA_256.hex(key).substring(0, DIGITS);
    }

    public static boolean isPseudonym(String name) {
        return name.length() == PREFIX.length() + DIGITS
                && PSEUDONYM.matcher(name).matches();
    }

    /** Guesses whether a name is a secret key: it is long, mixes digits or letter cases, and is not an address. */
    public static boolean looksLikeKey(String name) {
        if (name.length() < SHORTEST_MIXED_TOKEN || Address.looksLikeAddress(name) || isPseudonym(name)) {
            return false;
        }
        boolean hasDigit = name.chars().anyMatch(Character::isDigit);
        boolean mixesCase = name.chars().anyMatch(Character::isLowerCase)
                && name.chars().skip(1).anyMatch(Character::isUpperCase)
                && name.indexOf(' ') < 0;
        return name.length() >= SHORTEST_TOKEN ? hasDigit || mixesCase : hasDigit && mixesCase;
    }

    /** Quotes a value that was found in the wrong column. If it could be a key, its pseudonym is quoted instead. */
    public static String quoteMisplaced(String value) {
        return Words.quote(value.matches("(?=.*[A-Za-z])[\\w-]{" + SHORTEST_MIXED_TOKEN + ",}") ? of(value) : value);
    }

    /** Whether two names are one client's: they are equal, or one is the other's pseudonym. */
    public static boolean same(String name, String other) {
        return name.equals(other) || (isPseudonym(name) != isPseudonym(other) && of(name).equals(of(other)));
    }
}
