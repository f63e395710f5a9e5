package dev.ratelab.product.jmeter;

import dev.ratelab.importing.ImportContext;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.traffic.Endpoint;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Weighted;
import dev.ratelab.traffic.pattern.Threads;
import dev.ratelab.traffic.pattern.Users;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a JMeter plan's thread groups into traffic. */
final class JMeterPlan {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:__(?:P|property)\\([^,)]*,+([^)]*)\\)|(\\w+))}");
    private static final long ENDLESS_NANOS = Durations.MINUTE;

    private static final Kind<Double> NUMBER = new Kind.Decimal(-1, (double) InputLimits.GENERATED_REQUESTS);

    private final Map<String, String> variables = new HashMap<>();

    /** One endpoint of a thread's loop: how often it is asked for in each pass, and the pause before it. */
    private record Sample(Endpoint endpoint, long times, long pauseNanos) {}

    /** What an element inherits from its parents: the timers' pause, and the path of the HTTP Request Defaults. */
    private record Inherited(long pauseNanos, String path) {}

    static void read(ImportContext config) {
        JMeterPlan reader = new JMeterPlan();
        JMeterElement.parse(config).forEach(reader::addGroups);
    }

    private void addGroups(JMeterElement plan) {
        plan.flattened()
                .filter(element -> element.type().matches("TestPlan|Arguments"))
                .forEach(element -> variables.putAll(element.variables()));
        if ("true".equals(plan.properties().get("TestPlan.serialize_threadgroups"))) {
            plan.line().note("product.jmeter.import.serialGroups");
        }
        Inherited inherited = inheritedFrom(plan, new Inherited(0, ""));
        for (JMeterElement group : plan.children()) {
            if (group.type().equals("ThreadGroup")) {
                add(group, inherited);
            } else if (group.type().endsWith("ThreadGroup")) {
                leaveOut(group);
            }
        }
    }

    private void add(JMeterElement group, Inherited inherited) {
        List<Sample> samples = new ArrayList<>();
        collect(group, 1, inherited, samples);
        if (samples.isEmpty()) {
            group.line().note("product.jmeter.import.noSampler");
            samples.add(new Sample(new Endpoint("GET", "/"), 1, inheritedFrom(group, inherited).pauseNanos));
        }
        long perLoop = samples.stream().mapToLong(Sample::times).sum();
        long loops = number(group, "LoopController.loops", -1);
        long threads = number(group, "ThreadGroup.num_threads", 1);
        if (threads == 0 || loops == 0) {
            group.line().note("product.jmeter.import.sendsNothing");
            return;
        }
        long rampUp = number(group, "ThreadGroup.ramp_time", 0);
        long thinkNanos = (long) samples.stream()
                .mapToDouble(sample -> (double) sample.pauseNanos * sample.times / perLoop)
                .sum();
        boolean scheduled = "true".equals(group.properties().get("ThreadGroup.scheduler"));
        long delay = scheduled ? number(group, "ThreadGroup.delay", 0) : 0;
        long duration = scheduled ? number(group, "ThreadGroup.duration", 0) : 0;
        if (loops < 0 && duration <= 0) {
            duration = rampUp + ENDLESS_NANOS / Durations.SECOND;
            group.line().note("product.jmeter.import.neverStops");
        } else if (duration <= 0) {
            double eachNanos = (double) thinkNanos + 2 * Settings.NONE.get(Source.DURATION);
            duration = rampUp + (long) Math.ceil(eachNanos * loops * perLoop / Durations.SECOND);
            group.line().note("product.jmeter.import.assumedEnd", duration);
        }
        if (samples.size() > 1) {
            group.line().note("product.jmeter.import.randomOrder");
        }
        String until = (delay + duration) + "s";
        Settings source = group.line().within(group.name(), () -> {
            Settings pattern = Settings.NONE
                    .withText(Threads.THREADS, Long.toString(threads))
                    .withText(Threads.RAMP_UP, rampUp + "s")
                    .withText(Users.THINK, thinkNanos + "ns")
                    .withText(Threads.LOOPS, loops < 0 ? "" : Long.toString(ExactMath.mulDiv(loops, perLoop, 1)));
            Settings sending = Settings.NONE.with(Source.PATTERN, new Spec<>(new Threads(), pattern));
            return sending.withText(Source.FROM, delay > 0 ? delay + "s" : "").withText(Source.UNTIL, until);
        });
        String name = group.name().isBlank() ? "JMeter" : group.name();
        group.line().config().addSource(name, source.with(Source.ENDPOINTS, mix(samples, perLoop)));
    }

    private static List<Weighted<Endpoint>> mix(List<Sample> samples, long perLoop) {
        Map<Endpoint, Long> times = new LinkedHashMap<>();
        samples.forEach(sample -> times.merge(sample.endpoint, sample.times, Long::sum));
        boolean even = Set.copyOf(times.values()).size() == 1;
        List<Weighted<Endpoint>> mix = new ArrayList<>();
        times.forEach((endpoint, count) -> {
            double share = Math.round(1e6 * count / perLoop) / 1e6;
            mix.add(new Weighted<>(endpoint, even ? OptionalDouble.empty() : OptionalDouble.of(share)));
        });
        return mix;
    }

    /** Timers and defaults hold for every request below their parent. */
    private Inherited inheritedFrom(JMeterElement parent, Inherited outer) {
        String path = value(parent, "HTTPSampler.path");
        for (JMeterElement child : parent.children()) {
            path = path.isEmpty() && child.type().equals("ConfigTestElement") ? value(child, "HTTPSampler.path") : path;
        }
        return new Inherited(outer.pauseNanos + pauseNanos(parent), path.isEmpty() ? outer.path : path);
    }

    private void collect(JMeterElement parent, long times, Inherited outer, List<Sample> into) {
        Inherited inherited = inheritedFrom(parent, outer);
        for (JMeterElement element : parent.children()) {
            if (element.type().startsWith("HTTPSampler")) {
                Inherited own = inheritedFrom(element, inherited);
                into.add(new Sample(endpoint(element, own.path), times, own.pauseNanos));
            } else if (element.type().endsWith("Controller")) {
                long loops = element.type().equals("LoopController") ? number(element, "LoopController.loops", 1) : 1;
                if (loops < 1 || !element.type().matches("(Loop|Generic|Transaction)Controller")) {
                    element.line().note("product.jmeter.import.unknownController", element.type());
                }
                long repeats = ExactMath.mulDiv(times, Math.max(1, loops), 1);
                collect(element, Math.min(InputLimits.GENERATED_REQUESTS, repeats), inherited, into);
            } else if (element.type().matches("TestAction|.*Sampler")) {
                leaveOut(element);
            }
        }
    }

    private long pauseNanos(JMeterElement parent) {
        long millis = 0;
        for (JMeterElement timer : parent.children()) {
            if (timer.type().matches("(Constant|(Uniform|Gaussian|Poisson)Random)Timer")) {
                long range = number(timer, "RandomTimer.range", 0);
                millis += number(timer, "ConstantTimer.delay", 0);
                millis += timer.type().startsWith("Uniform")
                        ? range / 2
                        : timer.type().startsWith("Poisson") ? range : 0;
                if (range > 0) {
                    timer.line().note("product.jmeter.import.meanPause");
                }
            } else if (timer.type().endsWith("Timer")) {
                leaveOut(timer);
            }
        }
        return Math.min(InputLimits.SIMULATED_NANOS, ExactMath.mulDiv(Math.max(0, millis), Durations.MILLISECOND, 1));
    }

    private Endpoint endpoint(JMeterElement sampler, String url) {
        String path =
                url.replaceFirst("^\\w+://[^/]*", "").replaceFirst("[?#].*", "").replaceAll("[\\s(]", "_");
        String method = value(sampler, "HTTPSampler.method").toUpperCase(Locale.ROOT);
        return new Endpoint(method.matches("[A-Z]+") ? method : "GET", path.startsWith("/") ? path : "/" + path);
    }

    private String value(JMeterElement element, String property) {
        String text = element.properties().getOrDefault(property, "");
        // Two passes, because a variable often refers to a property with a default.
        for (int pass = 0; pass < 2 && text.length() < 10_000; pass++) {
            text = REFERENCE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(resolve(found)));
        }
        return text;
    }

    private String resolve(MatchResult reference) {
        String byDefault = reference.group(1);
        return byDefault != null ? byDefault.strip() : variables.getOrDefault(reference.group(2), reference.group());
    }

    private long number(JMeterElement element, String property, long byDefault) {
        String text = value(element, property);
        if (text.contains("${")) {
            element.line().note("product.jmeter.import.unsetVariable", property, Words.quote(text), byDefault);
            return byDefault;
        }
        Supplier<Double> number = () -> NUMBER.parse(text);
        return text.isEmpty()
                ? byDefault
                : element.line().within(property, number).longValue();
    }

    private void leaveOut(JMeterElement element) {
        element.line().leaveOut(element.type().replaceFirst(".*\\.", "") + " " + Words.quote(element.name()));
    }
}
