package dev.ratelab.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ratelab.model.Operation;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.testing.Lab;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many requests each open-loop pattern makes, and when, from whom and for what. */
class PatternsTest {
    private record Request(long nanos, String client, String address, Operation call, int cost, long takesNanos) {
        double seconds() {
            return nanos / 1e9;
        }
    }

    private static Traffic traffic(String fields, String sources) {
        return Lab.traffic(Lab.scenario(fields, sources, Lab.policy(Lab.bucket(1, "1/s"))));
    }

    private static List<Request> requests(String fields, String sources) {
        Traffic traffic = traffic(fields, sources);
        List<Request> requests = new ArrayList<>();
        RequestStream stream = traffic.stream();
        RequestBlock block = new RequestBlock(37);
        for (stream.fill(block); block.size > 0; stream.fill(block)) {
            for (int row = 0; row < block.size; row++) {
                requests.add(new Request(
                        block.timeNanos[row],
                        traffic.clientName(block.client[row]),
                        requests.size() < 10 ? traffic.origin(block.caller[row]).toString() : "",
                        traffic.operations().get(block.operation[row]),
                        block.cost[row],
                        block.durationNanos[row]));
            }
        }
        assertThat(requests).isSortedAccordingTo(Comparator.comparingLong(Request::nanos));
        return requests;
    }

    private static double[] seconds(String duration, String pattern) {
        return requests("'duration': '" + duration + "'", "{'pattern': {" + pattern + "}}").stream()
                .mapToDouble(Request::seconds)
                .toArray();
    }

    private static double count(double[] seconds, double from, double until) {
        return (double)
                Arrays.stream(seconds).filter(at -> at >= from && at < until).count();
    }

    private static double shareOfGapsOver(double[] seconds, double gap) {
        return IntStream.range(1, seconds.length)
                        .filter(i -> seconds[i] - seconds[i - 1] > gap)
                        .count()
                / (seconds.length - 1.0);
    }

    private static double share(List<Request> requests, Predicate<Request> which) {
        return (double) requests.stream().filter(which).count() / requests.size();
    }

    /** Four standard deviations of a Poisson count. */
    private static void assertAbout(double count, double mean) {
        assertThat(count).isCloseTo(mean, within(4 * Math.sqrt(mean)));
    }

    @Test
    void constantStartsAtZeroAndNeverDrifts() {
        assertThat(seconds("2s", "'type': 'constant', 'rate': '2/s'")).containsExactly(0, 0.5, 1, 1.5);
        double[] awkward = seconds("3000s", "'type': 'constant', 'rate': '7/3s'");
        assertThat(awkward).hasSize(7000);
        assertThat(awkward[6993]).isEqualTo(2997);
    }

    @Test
    void poissonHasExponentialGaps() {
        double[] seconds = seconds("200s", "'type': 'poisson', 'rate': '100/s'");
        assertAbout(seconds.length, 20_000);
        assertThat(shareOfGapsOver(seconds, 0.01)).isCloseTo(Math.exp(-1), within(0.015));
        assertThat(shareOfGapsOver(seconds, 0.03)).isCloseTo(Math.exp(-3), within(0.007));
    }

    @Test
    void poissonKeepsItsMeanAtAnyRate() {
        assertAbout(seconds("10us", "'type': 'poisson', 'rate': '2000000000/s'").length, 20_000);
        assertAbout(seconds("20000s", "'type': 'poisson', 'rate': '1/2s'").length, 10_000);
        assertAbout(seconds("3650d", "'type': 'poisson', 'rate': '1/d'").length, 3650);
    }

    @Test
    void burstsComeWhenListedOrPeriodically() {
        assertThat(seconds("9s", "'type': 'bursts', 'size': 2, 'at': ['5s', '1s', '9s']"))
                .containsExactly(1, 1, 5, 5);
        assertThat(seconds("8s", "'type': 'bursts', 'size': 2, 'at': ['1s'], 'every': '3s', 'spread': '1s'"))
                .containsExactly(1, 1.5, 4, 4.5, 7, 7.5);
    }

    @Test
    void aBoundaryBurstPutsHalfOnEachSide() {
        assertThat(seconds("1m", "'type': 'boundary', 'size': 4, 'edge': '10s', 'spread': '2s'"))
                .containsExactly(9, 9.5, 10, 10.5);
    }

    @Test
    void onAndOffIsSilentWhileOff() {
        String pattern = "'type': 'on-off', 'on': '2s', 'off': '3s', ";
        assertThat(seconds("11s", pattern + "'rate': '1/s'")).containsExactly(0, 1, 5, 6, 10);
        double[] random = seconds("100s", pattern + "'rate': '100/s', 'spacing': 'random'");
        assertAbout(random.length, 4000);
        assertThat(Arrays.stream(random).filter(at -> at % 5 >= 2)).isEmpty();
    }

    @Test
    void aRampSendsTheAreaUnderItsRate() {
        String pattern =
                "'type': 'ramp', 'stages': ['10s to 100/s', '10s to 100/s', '0s to 0/s', '5s to 0/s', '0s to 20/s', '5s to 0/s']";
        double[] even = seconds("1m", pattern);
        assertThat(even).hasSize(500 + 1000 + 50);
        assertThat(count(even, 0, 5)).isEqualTo(125);
        assertThat(count(even, 10, 20)).isEqualTo(1000);
        assertThat(count(even, 20, 25)).isZero();
        double[] random = seconds("1m", pattern + ", 'spacing': 'random'");
        assertAbout(count(random, 0, 5), 125);
        assertAbout(count(random, 10, 20), 1000);
        assertThat(count(random, 20, 25)).isZero();
    }

    @Test
    void aDailyWaveFollowsACosine() {
        double[] seconds = seconds("2d", "'type': 'daily', 'rate': '500/h', 'swing': '80%', 'peakAt': '15h'");
        DoubleUnaryOperator volume = hour -> 500 * (hour + 0.8 * 12 / Math.PI * Math.sin((hour - 15) * Math.PI / 12));
        for (int hour = 0; hour < 48; hour += 4) {
            assertAbout(
                    count(seconds, hour * 3600, (hour + 4) * 3600),
                    volume.applyAsDouble(hour + 4) - volume.applyAsDouble(hour));
        }
    }

    @Test
    void heavyTailedGapsFollowLomax() {
        double[] seconds = seconds("200s", "'type': 'heavy-tail', 'rate': '100/s', 'shape': 3");
        assertThat(seconds.length).isCloseTo(20_000, within(1000));
        assertThat(shareOfGapsOver(seconds, 0.01)).isCloseTo(Math.pow(1.5, -3), within(0.015));
        assertThat(shareOfGapsOver(seconds, 0.08)).isCloseTo(Math.pow(5, -3), within(0.003));
    }

    @Test
    void aSourceRunsFromItsStartUntilItsEnd() {
        assertThat(requests("", "{'from': '3s', 'until': '5s', 'pattern': {'type': 'constant', 'rate': '1/s'}}"))
                .extracting(Request::seconds)
                .containsExactly(3.0, 4.0);
    }

    @Test
    void byDefaultEachClientHasItsOwnAddressAndAsksForTheRoot() {
        List<Request> requests = requests(
                "'duration': '4s'", "{'name': 'u', 'clients': 3, 'pattern': {'type': 'constant', 'rate': '1/s'}}");
        assertThat(requests).extracting(Request::client).containsExactly("u-1", "u-2", "u-3", "u-1");
        assertThat(requests.subList(0, 3)).extracting(Request::address).doesNotHaveDuplicates();
        assertThat(requests)
                .allMatch(each -> each.call().equals(new Operation("GET", "/", 200))
                        && each.cost() == 1
                        && each.takesNanos() == 100_000_000);
    }

    @Test
    void clientsTakeARangesAddressesInTurn() {
        assertThat(requests(
                        "'duration': '3s'",
                        "{'clients': 3, 'addresses': '192.0.2.8/31', 'pattern': {'type': 'constant', 'rate': '1/s'}}"))
                .extracting(Request::address)
                .containsExactly("192.0.2.8", "192.0.2.9", "192.0.2.8");
    }

    @Test
    void mixesKeepTheirShares() {
        String pattern = "'name': 'u', 'clients': 4, 'pattern': {'type': 'poisson', 'rate': '200/s'}";
        List<Request> mixed = requests(
                "'duration': '100s'",
                "{'skew': 1, 'cost': [1, '10 (5%)'], 'endpoints': ['/a', 'POST /b (30%)'], 'failures': '20%', "
                        + pattern + "}");
        assertThat(share(mixed, each -> each.client().equals("u-1"))).isCloseTo(12 / 25.0, within(0.015));
        assertThat(share(mixed, each -> each.client().equals("u-4"))).isCloseTo(3 / 25.0, within(0.01));
        assertThat(share(mixed, each -> each.cost() == 10)).isCloseTo(0.05, within(0.007));
        assertThat(share(mixed, each -> each.call().equals(new Operation("POST", "/b", 401))))
                .isCloseTo(0.06, within(0.007));

        List<Request> plain = requests("'duration': '100s'", "{" + pattern + "}");
        assertThat(share(plain, each -> each.client().equals("u-4"))).isCloseTo(0.25, within(0.015));
        assertThat(mixed.stream().map(Request::nanos).toList())
                .isEqualTo(plain.stream().map(Request::nanos).toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8, 21})
    void sourcesMergeByTimeWithEarlierSourcesFirst(int count) {
        List<String> sources = IntStream.range(0, count)
                .mapToObj(i -> "{'name': 's%02d', 'pattern': {'type': '%s', 'rate': '%d/s'}}"
                        .formatted(i, i % 3 == 2 ? "poisson" : "constant", 1 + i % 4))
                .toList();
        Function<Request, String> summary = each -> each.nanos() + each.client();
        assertThat(requests("'duration': '20s'", String.join(",", sources)).stream()
                        .map(summary)
                        .toList())
                .as("each source as it is alone")
                .isEqualTo(sources.stream()
                        .flatMap(source -> requests("'duration': '20s'", source).stream())
                        .sorted(Comparator.comparingLong(Request::nanos))
                        .map(summary)
                        .toList());
    }

    @Test
    void theSeedAndTheSourcesNameChooseTheStream() {
        BiFunction<Integer, String, List<Long>> times = (seed, name) -> requests(
                        "'duration': '5s', 'seed': " + seed,
                        "{'name': '" + name + "', 'pattern': {'type': 'poisson', 'rate': '9/s'}}")
                .stream()
                .map(Request::nanos)
                .toList();
        assertThat(times.apply(1, "a"))
                .isEqualTo(times.apply(1, "a"))
                .doesNotContainAnyElementsOf(times.apply(2, "a"))
                .doesNotContainAnyElementsOf(times.apply(1, "b"));
    }
}
