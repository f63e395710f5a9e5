package dev.ratelab.policy;

import dev.ratelab.model.Address;
import dev.ratelab.model.Call;
import dev.ratelab.model.Directory;
import dev.ratelab.model.Origin;
import java.util.List;

/**
 * A request that was not known ahead. It is a directory of one caller and one call, so that rules match it with the
 * code that matches simulated traffic.
 *
 * @param addressText the address in its one usual spelling, which is slow to work out
 */
public record Visitor(String client, Address address, String addressText, String tier, Call call, int cost)
        implements Directory {
    public static final Visitor NOBODY = new Visitor("", Address.v4(0), "", "", Call.DEFAULT, 1);

    @Override
    public int clients() {
        return 1;
    }

    @Override
    public String clientName(int only) {
        return client;
    }

    @Override
    public int callers() {
        return 1;
    }

    @Override
    public int client(int caller) {
        return 0;
    }

    @Override
    public Origin origin(int caller) {
        return address;
    }

    @Override
    public String tier(int caller) {
        return tier;
    }

    @Override
    public boolean abusive(int caller) {
        return false;
    }

    @Override
    public List<Call> calls() {
        return List.of(call);
    }
}
