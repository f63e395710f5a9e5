package dev.ratelab.product.redis;

import dev.ratelab.export.Draft;
import dev.ratelab.export.Literals;
import dev.ratelab.export.Target;
import dev.ratelab.io.Json;
import dev.ratelab.model.Address;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Keying;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.redis.RedisScript;
import dev.ratelab.scenario.SettingsJson;
import java.util.List;

/** The script that the server itself runs, under an example of calling it. */
public final class RedisTarget implements Target {
    private static final LiveRequest EXAMPLE =
            new LiveRequest(Pseudonyms.of("alice"), Address.v4(0xc0000201L), "192.0.2.1", "", Operation.DEFAULT, 1);

    @Override
    public About about() {
        return new About("redis", "Redis Lua script", "limit.lua", "--", true);
    }

    @Override
    public boolean sharesState() {
        return true;
    }

    @Override
    public boolean isGivenTheClient() {
        return true;
    }

    @Override
    public String write(Draft draft) {
        Policy policy = new Policy(draft.policy.settings().without(Policy.ENABLED));
        RedisScript script = RedisScript.of(policy, draft.startEpochNanos);
        List<Rule> rules = policy.rules();
        draft.carryPolicy(policy.settings().get(Policy.CHARGE), rules);
        draft.model(policy);
        script.notes().forEach(note -> draft.note("Memory: " + note + "."));
        if (policy.settings().has(Policy.ALLOW) || !rules.stream().allMatch(Rule::matchesAll)) {
            draft.note(
                    "The caller does the matching: pass keys only for the rules that meet the request, with their numbers,"
                            + " and skip the script for anyone on the allowlist.");
        }
        StringBuilder keys = new StringBuilder();
        StringBuilder legend = new StringBuilder();
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            Settings anyone = rule.settings().without(Rule.MATCH).without(Rule.EXCEPT);
            String key =
                    Keying.of(Policy.of("", List.of(new Rule(anyone)))).get(0).key(EXAMPLE);
            keys.append(" '")
                    .append(script.keyPrefix(RedisScript.NAMESPACE, i))
                    .append(key)
                    .append('\'');
            String meets = rule.matchesAll()
                    ? ""
                    : ", for " + SettingsJson.write(rule.settings(), List.of(Rule.MATCH, Rule.EXCEPT), Json.object());
            legend.append("--   ")
                    .append(Literals.comment(
                            (i + 1) + ": " + rule.limiter().type().type() + ", "
                                    + rule.limiter().describe() + ", by "
                                    + rule.settings().text(Rule.KEY) + meets))
                    .append('\n');
        }
        return "-- Rules:\n" + legend
                + "--\n-- For GET / from the client alice at 192.0.2.1, at a cost of 1, with the keys that \"ratelab serve\" uses:\n"
                + "--   redis-cli --eval limit.lua" + keys + " , 1\n"
                + "-- An API key stands there as its pseudonym: key- and the first 16 hexadecimal digits of its SHA-256.\n"
                + "-- In a program, SCRIPT LOAD it once, call it with EVALSHA, and load it again on NOSCRIPT.\n\n"
                + script.text();
    }
}
