package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Reads each {@code RateLimiterConfig.custom()} chain in Java source, such as an export's, as a rule of one policy. */
final class JavaSourceImporter implements Importer {
    private static final String START = "RateLimiterConfig.custom()";
    private static final Pattern CALL = Pattern.compile("\\G\\s*\\.(\\w+)\\(((?:[^()]|\\([^()]{0,200}\\)){0,200})\\)");
    private static final Pattern DURATION = Pattern.compile("Duration\\.of(\\w+)\\(([\\d_]+)L?\\)");
    private static final Pattern LANDMARK = Pattern.compile("(?m)^[ \t]*" + Pattern.quote(ScopeComment.MARK)
            + "(.*)|\"(?:[^\"\\\\\n]++|\\\\.)*+\"|//.*|" + Pattern.quote(START));

    @Override
    public About about() {
        return new About(
                Message.of("product.resilience4j.import.codeTitle"), Syntax.SOURCE_CODE, ".*\\.java", List.of(START));
    }

    @Override
    public void read(ConfigText config) {
        String text = config.text();
        List<Rule> rules = new ArrayList<>();
        Settings policy = Settings.NONE.with(Policy.NAME, "Resilience4j").with(Policy.CHARGE, Policy.Charge.IN_ORDER);
        Optional<Settings> scope = Optional.empty();
        int number = 1;
        int counted = 0;
        for (Matcher found = LANDMARK.matcher(text); found.find(); counted = found.start()) {
            number += StringUtils.countMatches(text.substring(counted, found.start()), '\n');
            ConfigLine line = config.line(number);
            String json = found.group(1);
            if (json != null) {
                scope = Optional.of(line.within("scope", () -> ScopeComment.read(json)));
                policy = ScopeComment.withPolicyFields(policy, scope.get());
            } else if (found.group().equals(START)) {
                if (scope.isEmpty()) {
                    line.note("product.resilience4j.import.assumedScope");
                }
                Settings rule = scope.orElse(Settings.NONE.with(Rule.KEY, List.of(Rule.Key.GLOBAL)))
                        .without(Policy.ALLOW)
                        .without(Policy.IDENTIFY);
                rules.add(new Rule(rule).with(limiter(CALL.matcher(text).region(found.end(), text.length()), line)));
                scope = Optional.empty();
            }
        }
        config.result().add(new Policy(policy).withRules(rules));
    }

    private static Spec<Algorithm> limiter(Matcher calls, ConfigLine line) {
        Map<String, String> given = new LinkedHashMap<>();
        while (calls.find() && !calls.group(1).equals("build")) {
            given.put(calls.group(1), calls.group(2).strip());
        }
        Settings settings = SpringSettings.DEFAULTS;
        for (Param<?> param : new Resilience4j().params()) {
            String argument = given.remove(param.name());

            if (argument == null) {
                SpringSettings.noteDefault(param, line);
            } else {
                String text = argument.equals("Duration.ZERO")
                        ? "0"
                        : DURATION.matcher(argument).replaceFirst("$2 $1");
                settings = line.set(param.name(), settings, param, text);
            }
        }
        given.keySet().forEach(name -> line.leaveOut(name));
        return new Spec<>(new Resilience4j(), settings);
    }
}
