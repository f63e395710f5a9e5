package dev.ratelab.redis;

import dev.ratelab.io.Bundled;
import dev.ratelab.model.Digest;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A policy as one Lua script that checks and then charges all its rules. The server runs it, and an export prints it. */
public final class RedisScript {
    public static final String NAMESPACE = "ratelab";

    private static final int FINGERPRINT_DIGITS = 12;

    /**
     * What a run of the script returns. Times are in microseconds, rounded up.
     *
     * @param delayMicros how long to hold the request, or -1 if it is refused
     * @param retryAfterMicros for a refusal, the wait until it would pass, or -1 if it never can
     * @param rule the enforced rule with the least room, from 1; or 0 if there is none
     */
    public record Reply(
            long delayMicros, long retryAfterMicros, int rule, long remaining, long resetMicros, long nowMicros) {
        public static Reply of(Object result) {
            List<?> numbers = (List<?>) result;
            IntToLongFunction at = i -> (Long) numbers.get(i);
            return new Reply(
                    at.applyAsLong(0),
                    at.applyAsLong(1),
                    (int) at.applyAsLong(2),
                    at.applyAsLong(3),
                    at.applyAsLong(4),
                    at.applyAsLong(5));
        }
    }

    private final Policy policy;
    private final List<LuaRule> rules = new ArrayList<>();
    private final String text;
    private final String sha;

    private RedisScript(Policy policy, long startEpochNanos) {
        this.policy = policy;
        List<Rule> given = policy.activeRules();
        for (int i = 0; i < given.size(); i++) {
            Rule rule = given.get(i);
            rules.add(InputException.within("rules[" + i + "]", () -> LuaRule.of(rule, startEpochNanos)));
        }
        text = part("common")
                + rules.stream()
                        .map(LuaRule::kind)
                        .distinct()
                        .map(RedisScript::part)
                        .collect(Collectors.joining())
                + rules.stream()
                        .map(rule -> "  " + rule.table() + ",\n")
                        .collect(Collectors.joining("", "local RULES = {\n", "}\n"))
                + "local IN_ORDER = " + (policy.settings().get(Policy.CHARGE) == Policy.Charge.IN_ORDER) + "\n\n"
                + part("decide").stripTrailing() + "\n";
        sha = Digest.SHA_1.hex(text);
    }

    /** The script for a policy, or the reason that there can be none. A {@code firstRefill} counts from the start. */
    public static RedisScript of(Policy policy, long startEpochNanos) {
        return new RedisScript(policy, startEpochNanos);
    }

    private static String part(String name) {
        return Bundled.text("dev/ratelab/redis/" + name + ".lua") + "\n";
    }

    public String text() {
        return text;
    }

    /** What {@code EVALSHA} knows it by. */
    public String sha() {
        return sha;
    }

    /** Begins the keys of a rule. It differs with the policy's name and the rule's numbers, so no two limits mix their state. */
    public String keyPrefix(String namespace, int rule) {
        Set<Rule.Key> keyedBy =
                EnumSet.copyOf(policy.activeRules().get(rule).settings().get(Rule.KEY));
        String fingerprint =
                Digest.SHA_256.hex(policy.name() + keyedBy + rules.get(rule).table());
        return namespace + ":" + fingerprint.substring(0, FINGERPRINT_DIGITS) + ":" + (rule + 1) + ":";
    }

    /** A sentence for each rule whose keys never expire. */
    public List<Message> expiryNotes() {
        return IntStream.range(0, rules.size())
                .filter(i -> rules.get(i).neverExpires())
                .mapToObj(i -> Message.of("redis.script.keysNeverExpire", i + 1))
                .toList();
    }

    /** @deprecated Use {@link #expiryNotes}, which are whole sentences. */
    @Deprecated
    public List<String> notes() {
        return expiryNotes().stream()
                .map(note -> note.english().replaceFirst("\\.$", ""))
                .toList();
    }
}
