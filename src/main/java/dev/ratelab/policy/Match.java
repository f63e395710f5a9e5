package dev.ratelab.policy;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.RequestPaths;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Which requests a rule applies to: those that fit every pattern given. */
public final class Match {
    public static final Param<Glob> PATH = Param.optional(
            "path",
            new Kind.Text<>(Message.of("policy.fields.patternSyntax"), text -> path(text.strip())),
            "policy.fields.matchPathHelp");
    public static final Param<Glob> METHOD = Param.optional(
            "method",
            new Kind.Text<>(Message.of("policy.fields.patternSyntax"), Match::method),
            "policy.fields.matchMethodHelp");
    public static final Param<Glob> TIER = Param.optional(
            "tier",
            new Kind.Text<>(Message.of("policy.fields.patternSyntax"), Match::name),
            "policy.fields.matchTierHelp");
    public static final Param<Glob> CLIENT = Param.optional(
            "client",
            new Kind.Text<>(Message.of("policy.fields.patternSyntax"), Match::name),
            "policy.fields.matchClientHelp");
    public static final Param<List<AddressRange>> IP =
            Param.optional("ip", AddressRange.LIST, "policy.fields.matchIpHelp");
    public static final Param<Boolean> LOOSE_PATH =
            Param.withDefault("loosePath", Kinds.FLAG, false, "policy.fields.matchLoosePathHelp");
    public static final Section SECTION =
            Section.of("policy.fields.matchNoun", PATH, METHOD, TIER, CLIENT, IP, LOOSE_PATH);

    public static final Param<Boolean> KEEP =
            Param.withDefault("keep", Kinds.FLAG, false, "policy.fields.matchKeepHelp");
    public static final Section EXCEPTION =
            Section.of("policy.fields.exceptionNoun", PATH, METHOD, TIER, CLIENT, IP, LOOSE_PATH, KEEP);

    private Match() {}

    private static Glob path(String text) {
        InputException.check(text.matches("(?s)[/*].*"), "policy.problems.pathWithoutSlash", Words.quote(text));
        InputException.check(text.matches("[^?#]*"), "policy.problems.pathWithQuery", Words.quote(text));
        return new Glob(RequestPaths.normalise(text));
    }

    private static Glob name(String text) {
        return new Glob(Kinds.NAME.parse(text));
    }

    private static Glob method(String text) {
        InputException.check(text.strip().matches("[A-Za-z*_-]+"), "policy.problems.notOneMethod", Words.quote(text));
        return new Glob(text.strip().toUpperCase(Locale.ROOT));
    }

    /** The path pattern in the form that is compared. */
    public static Optional<Glob> pathPattern(Settings match) {
        return match.find(PATH).map(glob -> new Glob(compared(glob.text(), match.get(LOOSE_PATH))));
    }

    public static String compared(String path, boolean loose) {
        if (!loose) {
            return path;
        }
        int end = path.length();
        while (end > 1 && path.charAt(end - 1) == '/') {
            end--;
        }
        return path.substring(0, end).toLowerCase(Locale.ROOT);
    }
}
