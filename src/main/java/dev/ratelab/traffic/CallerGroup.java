package dev.ratelab.traffic;

import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The callers of a pattern that have one name, tier and range of addresses. A change can add more of them. */
final class CallerGroup {
    /** Callers that come from no given range each get an address in 240.0.0.0/4, which no real host has. */
    private static final long OWN_ADDRESSES = 240L << 24;

    /** What the callers have in common. A change of any of these makes new callers. */
    record Traits(String name, String tier, Optional<AddressRange> addresses, boolean abusive) {
        static Traits of(Settings source, String sourceName) {
            return new Traits(
                    source.find(Source.CLIENT).orElse(sourceName),
                    source.find(Source.TIER).orElse(""),
                    source.find(Source.ADDRESSES),
                    source.get(Source.ABUSIVE));
        }
    }

    /** Members of the group, counted from 0, whose client ids and caller ids are both consecutive. */
    record Range(Traits traits, int firstMember, int firstClient, int firstCaller) {
        int client(int caller) {
            return firstClient + caller - firstCaller;
        }

        Origin origin(int caller) {
            return traits.addresses()
                    .map(range -> range.nth(firstMember + caller - firstCaller))
                    .orElseGet(() -> Address.v4(OWN_ADDRESSES + client(caller) + 1));
        }
    }

    private final Traits traits;
    private final boolean numbersFirst;
    private final List<Range> ranges = new ArrayList<>();
    private int size;

    /** If the group starts with one member, that is called "users" and not "users-1", and keeps this name. */
    CallerGroup(Traits traits, boolean numbersFirst) {
        this.traits = traits;
        this.numbersFirst = numbersFirst;
    }

    int size() {
        return size;
    }

    /** Adds members until there are this many, and returns the new ranges. */
    List<Range> growTo(int members, ClientNames names, int nextCaller) {
        int oldRanges = ranges.size();
        int oldSize = size;
        while (size < members) {
            int caller = nextCaller + size - oldSize;
            if (size == 0 && !numbersFirst) {
                ranges.add(new Range(traits, size++, single(names), caller));
            } else {
                ClientNames.Range clients = names.numbered(traits.name(), size + 1, members - size);
                ranges.add(new Range(traits, size, clients.firstId(), caller));
                size += clients.count();
            }
        }
        return List.copyOf(ranges.subList(oldRanges, ranges.size()));
    }

    /** Requests that are sent by hand name a log's client by its pseudonym. */
    private int single(ClientNames names) {
        OptionalInt logged = Pseudonyms.isPseudonym(traits.name()) ? names.lookUp(traits.name()) : OptionalInt.empty();
        return logged.orElseGet(() -> names.single(traits.name()));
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
