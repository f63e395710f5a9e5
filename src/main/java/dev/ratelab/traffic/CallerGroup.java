package dev.ratelab.traffic;

import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.Origin;
import dev.ratelab.traffic.TrafficDirectory.CallerRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/** The callers of a pattern that have one name, tier and range of addresses. A change can add more of them. */
final class CallerGroup {
    /** Callers that come from no given range each get an address in 240.0.0.0/4, which no real host has. */
    private static final long OWN_ADDRESSES = 240L << 24;

    /** What the callers have in common. A change of any of these makes new callers. */
    record Traits(String name, String tier, Optional<AddressRange> addresses, boolean abusive) {}

    /** Members of the group, counted from 0, whose client ids and caller ids are both consecutive. */
    private record Range(int firstMember, int firstClient, int firstCaller) {}

    private final Traits traits;
    private final List<Range> ranges = new ArrayList<>();
    private int size;

    CallerGroup(Traits traits) {
        this.traits = traits;
    }

    /** Adds members until there are this many. Unless it is numbered, the first is "users" and not "users-1". */
    void growTo(int members, boolean numbersFirst, Emitter emitter, TrafficDirectory directory) {
        if (size == 0 && !numbersFirst) {
            // Requests that are sent by hand name a log's client by its pseudonym.
            String name = traits.name();
            OptionalInt logged = Pseudonyms.isPseudonym(name) ? directory.names.lookUp(name) : OptionalInt.empty();
            add(logged.orElseGet(() -> directory.names.single(name)), 1, emitter, directory);
        }
        while (size < members) {
            ClientNames.Range clients = directory.names.numbered(traits.name(), size + 1, members - size);
            add(clients.firstId(), clients.count(), emitter, directory);
        }
    }

    private void add(int firstClient, int count, Emitter emitter, TrafficDirectory directory) {
        int firstMember = size;
        IntFunction<Origin> origin = i -> traits.addresses()
                .map(range -> range.nth(firstMember + i))
                .orElseGet(() -> Address.v4(OWN_ADDRESSES + firstClient + i + 1));
        int first = directory.callers();
        directory.add(
                count, new CallerRange(first, emitter, traits.abusive, i -> firstClient + i, origin, i -> traits.tier));
        ranges.add(new Range(firstMember, firstClient, first));
        emitter.tiers.add(traits.tier());
        size += count;
    }

    /** Turns the member numbers in the client column of the block's last rows into client ids and caller ids. */
    void resolveMembers(RequestBlock block, int fromRow) {
        Range only = ranges.size() == 1 ? ranges.get(0) : null;
        for (int row = fromRow; row < block.size; row++) {
            int member = block.client[row];
            Range range = only != null ? only : Sorted.floor(ranges, Range::firstMember, member);
            block.client[row] = range.firstClient() + member - range.firstMember();
            block.caller[row] = range.firstCaller() + member - range.firstMember();
        }
    }
}
