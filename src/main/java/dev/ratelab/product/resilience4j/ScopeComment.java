package dev.ratelab.product.resilience4j;

import dev.ratelab.io.Json;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.SettingsJson;
import java.nio.charset.StandardCharsets;
import org.apache.commons.text.translate.JavaUnicodeEscaper;

/**
 * A comment in exported code that says which requests a limiter applies to and how they are keyed. Resilience4j has no
 * settings for these, so the import reads them back from the comment.
 */
public final class ScopeComment {
    static final String MARK = "// scope: ";
    private static final Section SECTION = Section.of(
            "policy.fields.ruleNoun",
            Rule.NAME,
            Rule.MATCH,
            Rule.EXCEPT,
            Rule.KEY,
            Rule.IPV6_PREFIX,
            Rule.COST,
            Policy.ALLOW,
            Policy.IDENTIFY);

    private ScopeComment() {}

    public static String write(Rule rule, Policy policy) {
        Settings scope = rule.settings().with(Rule.KEY, rule.settings().get(Rule.KEY));
        scope = withPolicyFields(scope, policy.settings());
        String json = SettingsJson.write(scope, SECTION.fields(), Json.object()).toString();
        return MARK + JavaUnicodeEscaper.above('~').translate(json) + "\n";
    }

    static Settings read(String json) {
        return SettingsJson.read(Json.parse(json.getBytes(StandardCharsets.UTF_8)), SECTION, "");
    }

    /** Copies the fields that belong to the whole policy, which every scope repeats. */
    static Settings withPolicyFields(Settings into, Settings from) {
        Settings allowing = from.find(Policy.ALLOW)
                .map(allow -> into.with(Policy.ALLOW, allow))
                .orElse(into);
        return from.find(Policy.IDENTIFY)
                .map(identify -> allowing.with(Policy.IDENTIFY, identify))
                .orElse(allowing);
    }
}
