package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Words;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The few clients whose traffic sets a study's answer.
 *
 * @param without the answer on the traffic of everyone else
 */
public record HeavyClients(List<Client> clients, Solution.Feasible without) {
    private static final int MOST_NAMED = 3;

    /**
     * One of them, with the evidence for judging whether it is legitimate.
     *
     * @param name a client's name or an address, fit to be shown
     * @param share of the requests that the rule matches and the goals count
     * @param failed the requests that the route answers with a status of 400 or more
     * @param commonest what it asks for most often, with the status that it gets
     */
    public record Client(String name, long requests, double share, long failed, Operation commonest) {
        /** "203.0.113.9 sends 600 requests (40%), most often POST /login with status 401. 100% of them fail." */
        public String describe() {
            return name + " sends " + Words.count(requests, "request") + " (" + Numbers.percent(share)
                    + "), most often "
                    + commonest.method() + " " + Words.shortened(commonest.path(), 60) + " with status "
                    + commonest.status() + ". "
                    + (failed == 0 ? "None" : Numbers.percent(Summary.share(failed, requests))) + " of them fail.";
        }
    }

    /** "203.0.113.9", "alice and bob", or "these 7 clients". */
    public String names() {
        return clients.size() > MOST_NAMED
                ? "these " + clients.size() + " clients"
                : clients.stream().map(Client::name).collect(Collectors.joining(" and "));
    }

    /** "1 client sets the answer, with 40% of the requests." */
    public String headline() {
        return Words.count(clients.size(), "client") + (clients.size() == 1 ? " sets" : " set") + " the answer, with "
                + Numbers.percent(clients.stream().mapToDouble(Client::share).sum()) + " of the requests.";
    }
}
