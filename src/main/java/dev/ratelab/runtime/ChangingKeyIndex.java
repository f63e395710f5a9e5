package dev.ratelab.runtime;

import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.RuleKeys;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The keys of a rule whose match or key changes during the run. An attempt is keyed as the rule was when it arrived. A
 * key keeps its number when only the match changes, and each way of keying has a range of numbers of its own. Immutable.
 */
final class ChangingKeyIndex implements KeyIndex {
    /** Numbers every key of one scheme, whatever the rule matches, starting from an offset. */
    private record Numbering(KeyIndex index, long offset) {}

    private record Period(KeyIndex matching, Numbering numbering) {}

    private final NavigableMap<Long, Period> periods = new TreeMap<>();
    private long keys;

    ChangingKeyIndex(Rule rule, CallerDirectory directory, BitSet allowed) {
        Map<Settings, KeyIndex> matchings = new HashMap<>();
        Map<Object, Numbering> numberings = new HashMap<>();
        for (Part.Stage stage : Rule.CHANGES.timeline(rule.settings())) {
            Rule current = new Rule(stage.settings());
            periods.put(
                    stage.fromNanos(),
                    new Period(
                            matchings.computeIfAbsent(
                                    keySettings(current), unused -> new FixedKeyIndex(current, directory, allowed)),
                            numberings.computeIfAbsent(
                                    RuleKeys.of(current).scheme(), unused -> number(current, directory))));
        }
    }

    /** Those of a rule's settings that its keys depend on. */
    static Settings keySettings(Rule rule) {
        Settings kept = Settings.NONE;
        for (Field<?> field : List.<Field<?>>of(Rule.MATCH, Rule.EXCEPT, Rule.KEY, Rule.IPV6_PREFIX)) {
            kept = kept.withValueFrom(rule.settings(), field);
        }
        return kept;
    }

    private Numbering number(Rule rule, CallerDirectory directory) {
        Settings matchingAll = rule.settings()
                .without(Rule.EXCEPT)
                .with(Rule.MATCH, Settings.NONE.withValueFrom(rule.match(), Match.LOOSE_PATH));
        Numbering numbering = new Numbering(new FixedKeyIndex(new Rule(matchingAll), directory, new BitSet()), keys);
        keys += numbering.index().keys();
        return numbering;
    }

    @Override
    public long key(Attempt attempt) {
        Period period = periods.floorEntry(Math.max(0, attempt.timeNanos)).getValue();
        return period.matching().key(attempt) == OUTSIDE
                ? OUTSIDE
                : period.numbering().offset() + period.numbering().index().key(attempt);
    }

    @Override
    public long keys() {
        return keys;
    }
}
