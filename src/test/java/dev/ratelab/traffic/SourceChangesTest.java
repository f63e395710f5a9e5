package dev.ratelab.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Operation;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.field.Settings;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.traffic.replay.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sources that change during a run, and traffic that has no end. */
class SourceChangesTest {
    private static final List<String> PATTERNS = List.of(
            "'type': 'constant', 'rate': '7/3s'",
            "'type': 'constant', 'rate': '11/s'",
            "'type': 'poisson', 'rate': '9/s'",
            "'type': 'heavy-tail', 'rate': '5/s', 'shape': 1.5",
            "'type': 'bursts', 'size': 7, 'every': '3s', 'spread': '2s'",
            "'type': 'boundary', 'size': 30, 'edge': '12s', 'spread': '9s'",
            "'type': 'on-off', 'rate': '6/s', 'on': '2s', 'off': '1500ms'",
            "'type': 'ramp', 'stages': ['10s to 9/s', '15s to 0/s']",
            "'type': 'daily', 'rate': '8/s', 'swing': '80%', 'period': '7s'");

    private record Request(
            long nanos,
            int clientId,
            int callerId,
            String client,
            String address,
            String tier,
            Operation operation,
            int cost,
            long durationNanos) {
        double seconds() {
            return nanos / 1e9;
        }
    }

    private static Scenario scenario(String duration, String sources) {
        return Lab.scenario(
                duration.isEmpty() ? "" : "'duration': '" + duration + "'",
                sources,
                Lab.policy(Lab.bucket(1000, "1000/s")));
    }

    private static List<Request> requests(String duration, String sources) {
        Traffic traffic = Lab.traffic(scenario(duration, sources));
        return pull(traffic, traffic.stream(), Durations.NEVER);
    }

    private static List<Request> pull(Traffic traffic, RequestStream stream, long untilNanos) {
        List<Request> requests = new ArrayList<>();
        RequestBlock block = new RequestBlock(13);
        for (stream.fill(block, untilNanos); block.size > 0; stream.fill(block, untilNanos)) {
            for (int row = 0; row < block.size; row++) {
                int caller = block.caller[row];
                assertThat(traffic.client(caller)).isEqualTo(block.client[row]);
                requests.add(new Request(
                        block.timeNanos[row],
                        block.client[row],
                        caller,
                        traffic.clientName(block.client[row]),
                        traffic.origin(caller).toString(),
                        traffic.tier(caller),
                        traffic.operations().get(block.operation[row]),
                        block.cost[row],
                        block.durationNanos[row]));
            }
        }
        assertThat(requests).isSortedAccordingTo(Comparator.comparingLong(Request::nanos));
        return requests;
    }

    private static List<Double> seconds(String duration, String pattern, String changes) {
        return requests(duration, "{'pattern': {%s}, 'changes': [%s]}".formatted(pattern, changes)).stream()
                .map(Request::seconds)
                .toList();
    }

    @Test
    void aConstantRateKeepsTheShareOfItsGapThatHasPassed() {
        String perSecond = "'type': 'constant', 'rate': '1/s'";
        assertThat(seconds("3s", perSecond, "{'at': '2s', 'pattern': {'rate': '2/s'}}"))
                .containsExactly(0.0, 1.0, 2.0, 2.5);
        assertThat(seconds("3s", perSecond, "{'at': '1.5s', 'pattern': {'rate': '2/s'}}"))
                .containsExactly(0.0, 1.0, 1.75, 2.25, 2.75);
        assertThat(seconds("7s", perSecond, "{'at': '0.75s', 'pattern': {'rate': '1/4s'}}"))
                .containsExactly(0.0, 1.75, 5.75);
    }

    @Test
    void manyQuickChangesNeitherStarveNorFloodASource() {
        String drag = IntStream.range(1, 1000)
                .mapToObj(i -> "{'at': '%dms', 'pattern': {'rate': '%d/s'}}".formatted(10 * i, 1 + 2 * (i % 2)))
                .collect(Collectors.joining(","));
        assertThat(seconds("9.9s", "'type': 'constant', 'rate': '1/s'", drag)).hasSize(20);
    }

    @Test
    void aNewPatternIsJoinedAtTheTimeOfTheChange() {
        String slow = "'type': 'constant', 'rate': '1/h'";
        assertThat(seconds(
                        "9s",
                        slow,
                        "{'at': '4.5s', 'pattern': {'type': 'bursts', 'size': 4, 'every': '4s', 'spread': '2s'}}"))
                .containsExactly(0.0, 4.5, 5.0, 5.5, 8.0, 8.5);
        assertThat(seconds(
                        "9s",
                        slow,
                        "{'at': '4s', 'from': '4s', 'pattern': {'type': 'bursts', 'size': 1, 'at': ['1s']}}"))
                .containsExactly(0.0, 5.0);
        assertThat(seconds(
                        "12s",
                        "'type': 'on-off', 'rate': '1/s', 'on': '2s', 'off': '3s'",
                        "{'at': '3s', 'pattern': {'rate': '2/s'}}"))
                .containsExactly(0.0, 1.0, 5.0, 5.5, 6.0, 6.5, 10.0, 10.5, 11.0, 11.5);
        // A ramp to 100/s in 10 s sends 125 in its first half. One to 200/s sends 750 in its second half.
        assertThat(seconds(
                        "1m",
                        "'type': 'ramp', 'stages': ['10s to 100/s']",
                        "{'at': '5s', 'pattern': {'stages': ['10s to 200/s']}}"))
                .hasSize(125 + 750);
        List<Double> random = seconds(
                "200s",
                "'type': 'poisson', 'rate': '10/s'",
                "{'at': '100s', 'pattern': {'type': 'daily', 'rate': '100/s', 'swing': '50%', 'period': '25s'}}");
        assertThat((double) random.stream().filter(at -> at >= 100).count()).isCloseTo(10_000, within(400.0));
    }

    @Test
    void aSourceCanBeHiddenAndShownAndEndsWhenItIsHiddenForGood() {
        assertThat(seconds(
                        "",
                        "'type': 'constant', 'rate': '1/s'",
                        "{'at': '2s', 'hidden': true}, {'at': '5.5s', 'hidden': false}, {'at': '7s', 'hidden': true}"))
                .containsExactly(0.0, 1.0, 5.5, 6.5);
    }

    @Test
    void newClientsAppearAndEarlierOnesKeepTheirNamesAndIds() {
        List<Request> requests = requests("6s", """
                {'name': 'u', 'pattern': {'type': 'constant', 'rate': '1/s'}, 'changes': [{'at': '1s', 'clients': 4}, {'at': '5s', 'clients': 1}]},
                {'client': 'u-3', 'pattern': {'type': 'bursts', 'size': 1, 'at': ['0s']}}""");
        assertThat(requests)
                .extracting(request -> request.client() + "=" + request.clientId())
                .containsExactly("u=0", "u-3=1", "u=0", "u-2=2", "u-3=1", "u-4=3", "u=0");
    }

    @Test
    void otherFieldsApplyFromTheChangeAndMoveNoRequest() {
        String source = "{'clients': 3, 'pattern': {'type': 'poisson', 'rate': '20/s'}%s}";
        List<Request> changed = requests(
                "10s",
                source.formatted(
                        ", 'changes': [{'at': '5s', 'cost': 4, 'duration': '1s', 'endpoints': ['POST /a'], 'tier': 'pro', 'addresses': '192.0.2.1/32'}]"));
        Function<Request, String> whenAndWho = request -> request.nanos() + request.client();
        assertThat(changed.stream().map(whenAndWho))
                .containsExactlyElementsOf(requests("10s", source.formatted("")).stream()
                        .map(whenAndWho)
                        .toList());
        assertThat(changed.stream()
                        .filter(request -> request.seconds() >= 5)
                        .map(request -> List.<Object>of(
                                request.cost(),
                                request.durationNanos(),
                                request.operation(),
                                request.tier(),
                                request.address())))
                .containsOnly(List.of(4, Durations.SECOND, new Operation("POST", "/a", 200), "pro", "192.0.2.1"));
    }

    @Test
    void aChangeToEqualValuesChangesNothing() {
        for (String pattern : PATTERNS) {
            String source = "{'clients': 3, 'cost': [1, 2], 'pattern': {" + pattern.replace("%", "%%") + "}%s}";
            String same = ", 'changes': [{'at': '4321ms', 'clients': 3, 'skew': 0, 'pattern': {"
                    + pattern.replace("9/s'", "540/m'").replace("to 540/m", "to 9/s") + "}}]";
            assertThat(requests("30s", source.formatted(same)))
                    .as(pattern)
                    .isEqualTo(requests("30s", source.formatted("")));
        }
    }

    @Test
    void aLogCanBeHiddenForAWhileAndChangeItsRetries(@TempDir Path folder) throws IOException {
        Path log =
                Files.writeString(folder.resolve("log.csv"), "offset_ms,client\n0,a\n1000,a\n2000,a\n3000,a\n4000,a\n");
        String source = "{'log': '" + log
                + "', 'changes': [{'at': '1s', 'hidden': true}, {'at': '3s', 'hidden': false, 'retry': {'backoff': 'fixed'}}]}";
        assertThat(requests("", source)).extracting(Request::seconds).containsExactly(0.0, 3.0, 4.0);
        Traffic traffic = Lab.traffic(scenario("", source));
        assertThat(traffic.reacts()).isTrue();
        assertThat(traffic.changeNanos()).containsExactly(Durations.SECOND, 3 * Durations.SECOND);
        assertThat(traffic.emitter(0).retryAt(3 * Durations.SECOND - 1)).isEqualTo(Retry.NEVER);
        assertThat(traffic.emitter(0).retryAt(3 * Durations.SECOND).backoff()).isEqualTo(Retry.Backoff.FIXED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'log': 'a.csv' | 'cost': 2 | belongs to a source with a pattern",
                "'log': 'a.csv' | 'abusive': true | a log can change only",
                "'log': 'a.csv', 'hidden': true | 'hidden': false | cannot be shown later",
                "'pattern': {'type': 'constant', 'rate': '1/s'} | 'name': 'b' | name",
                "'pattern': {'type': 'constant', 'rate': '1/s'} | 'pattern': {'type': 'threads', 'threads': 2, 'rampUp': '0s', 'think': '1s'} | closed-loop users"
            })
    void aChangeWithoutAClearMeaningIsRefused(String source, String change, String reason) {
        assertThatThrownBy(() -> scenario("9s", "{%s, 'changes': [{'at': '1s', %s}]}".formatted(source, change)))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("changes", reason);
    }

    @Test
    void endlessTrafficIsNotCountedAhead() {
        Scenario scenario = scenario("", "{'pattern': {'type': 'constant', 'rate': '1000000/s'}}");
        Traffic traffic = Traffic.endless(scenario.recipe(), source -> {
            throw new AssertionError();
        });
        assertThat(pull(traffic, traffic.stream(), Durations.MILLISECOND)).hasSize(1000);
    }

    private static Settings randomSource(Random random) {
        return scenario(
                        "1s",
                        "{'clients': %d, 'client': 'c%d', 'skew': %d, 'cost': [1, %d], 'endpoints': ['/%d', '/x'], 'tier': 't%d', 'from': '%ds', 'hidden': %b, 'pattern': {%s}}"
                                .formatted(
                                        1 + random.nextInt(5),
                                        random.nextInt(2),
                                        random.nextInt(2),
                                        1 + random.nextInt(3),
                                        random.nextInt(3),
                                        random.nextInt(2),
                                        random.nextInt(8) == 0 ? 3 : 0,
                                        random.nextInt(6) == 0,
                                        PATTERNS.get(random.nextInt(PATTERNS.size()))))
                .sources()
                .get(0)
                .settings();
    }

    /** Each edit is made at the present instant. Some sources already have a change that lies in the future. */
    @Test
    void aStreamThatIsEditedAsItGoesGivesWhatTheSavedScenarioGives() {
        Random random = new Random(3);
        long endNanos = 30 * Durations.SECOND;
        Log.Reader noLogs = source -> {
            throw new AssertionError();
        };
        for (int round = 0; round < 60; round++) {
            List<Source> sources = new ArrayList<>(List.of(
                    new Source(randomSource(random)),
                    new Source(Source.CHANGES.withChange(
                            randomSource(random), 20 * Durations.SECOND, randomSource(random)))));
            Traffic traffic = Traffic.endless(
                    new Traffic.Recipe(List.copyOf(sources), round, Optional.empty(), Optional.empty()), noLogs);
            RequestStream stream = traffic.stream();
            List<Request> live = new ArrayList<>();
            for (long now = 0; now < endNanos; now += random.nextInt(8) * 700L * Durations.MILLISECOND) {
                live.addAll(pull(traffic, stream, now));
                int index = random.nextInt(sources.size() + 1);
                if (index == sources.size()) {
                    sources.add(new Source(randomSource(random).with(Source.HIDDEN, true)));
                }
                Settings old = sources.get(index).settings();
                // A change of type would make the future change's parameters unknown.
                Settings wanted = index == 1 && now < 20 * Durations.SECOND
                        ? Source.CHANGES.at(old, now).with(Source.CLIENTS, 1L + random.nextInt(9))
                        : randomSource(random);
                sources.set(index, new Source(Source.CHANGES.withChange(old, now, wanted)));
                traffic = traffic.edited(List.copyOf(sources));
                assertThat(pull(traffic, traffic.stream(), now))
                        .as("nothing before the change differs")
                        .isEqualTo(live);
                RequestStream next = traffic.stream();
                next.copyFrom(stream);
                stream = next;
            }
            live.addAll(pull(traffic, stream, endNanos));
            Traffic saved =
                    new Traffic(new Traffic.Recipe(sources, round, Optional.empty(), Optional.of(endNanos)), noLogs);
            assertThat(live).isNotEmpty().isEqualTo(pull(saved, saved.stream(), Durations.NEVER));
        }
    }

    @Test
    void closedLoopUsersFollowChangesOfTheirNumberAndTheirPause() {
        Scenario scenario = scenario("8s", """
                {'duration': '0s', 'pattern': {'type': 'threads', 'threads': 1, 'rampUp': '0s', 'think': '1s'}, 'changes': [
                    {'at': '1.5s', 'pattern': {'threads': 2, 'think': '2s'}},
                    {'at': '4.5s', 'hidden': true},
                    {'at': '7s', 'hidden': false, 'pattern': {'threads': 1}}]}""");
        // The first user sends at 0, 1, 2, 4 and 7 s, and the second at 1.5 and 3.5 s.
        assertThat(Lab.decisions(scenario))
                .extracting(decision -> decision.timeNanos() / 1e9)
                .containsExactly(0.0, 1.0, 1.5, 2.0, 3.5, 4.0, 7.0);
    }
}
