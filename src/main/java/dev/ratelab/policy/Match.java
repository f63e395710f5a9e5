package dev.ratelab.policy;

import dev.ratelab.model.Call;
import dev.ratelab.model.Directory;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import java.util.Locale;
import java.util.function.Supplier;

/** Which requests a rule applies to: those that fit every pattern given. */
public final class Match {
    public static final Param<Glob> PATH = Param.optional(
            "path",
            new Kind.Phrase<>("pattern", Match::path),
            "The path, without the query. * matches any run of characters.");
    public static final Param<Glob> METHOD =
            Param.optional("method", new Kind.Phrase<>("pattern", Match::method), "The HTTP method.");
    public static final Param<Glob> TIER =
            Param.optional("tier", new Kind.Phrase<>("pattern", Glob::new), "The client's tier.");
    public static final Param<Glob> CLIENT =
            Param.optional("client", new Kind.Phrase<>("pattern", Glob::new), "The client's name.");
    public static final Section SECTION = Section.of("match", PATH, METHOD, TIER, CLIENT);

    private Match() {}

    private static Glob path(String text) {
        if (!text.startsWith("/") && !text.startsWith("*")) {
            throw new InputException(Words.quote(text) + " can match no path; begin it with / or *");
        }
        if (text.contains("?")) {
            throw new InputException(Words.quote(text) + " can match no path, because a path excludes its query");
        }
        return new Glob(text);
    }

    private static Glob method(String text) {
        if (!text.strip().matches("[A-Za-z*_-]+")) {
            throw new InputException(
                    Words.quote(text) + " is not one method; write one such as POST, and a rule for each");
        }
        return new Glob(text.strip().toUpperCase(Locale.ROOT));
    }

    static boolean fits(Settings match, Call call) {
        return fits(match, PATH, call::path) && fits(match, METHOD, call::method);
    }

    static boolean fits(Settings match, Directory directory, int caller) {
        return fits(match, TIER, () -> directory.tier(caller))
                && fits(match, CLIENT, () -> directory.clientName(directory.client(caller)));
    }

    private static boolean fits(Settings match, Param<Glob> param, Supplier<String> value) {
        return match.find(param).map(glob -> glob.matches(value.get())).orElse(true);
    }
}
