package dev.ratelab.format.log;

import dev.ratelab.format.Csv;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.traffic.LogColumn.Role;
import dev.ratelab.traffic.LogRows;

/** Finds who sent each record. */
final class Senders {
    private static final String NOBODY = "client";

    private final Records records;
    private final Layout layout;
    private final RowStore store;
    private final int addressColumn;
    private final int tierColumn;

    /** How many records had no value for the key. */
    long keyless;

    /** Whether an address has had a port or a list. Until one has, only new addresses are looked at. */
    private boolean decorated;

    Senders(Records records, Layout layout, RowStore store) {
        this.records = records;
        this.layout = layout;
        this.store = store;
        addressColumn = layout.of(Role.IP);
        tierColumn = layout.of(Role.TIER);
    }

    int callerId() {
        boolean keyed = records.has(layout.key);
        keyless += keyed || layout.key < 0 ? 0 : 1;
        int address = keyed && layout.forwarded ? layout.key : addressColumn;
        boolean bare = records.has(address) && (layout.format != Format.NATIVE || address != addressColumn);
        if (bare && decorated) {
            narrowToAddress(address);
        }
        int written = address;
        int client = keyed ? layout.key : address;
        address = records.has(address) ? address : client;
        add(client);
        if (address != client || tierColumn >= 0) {
            add(address);
            add(tierColumn);
        }
        int id = store.callerIds.finish(0);
        if (id == store.callers.size()) {
            decorated = decorated || (bare && narrowToAddress(written));
            if (id == Limits.KEYS) {
                throw new InputException(
                        "the log has more clients than the limit of " + Numbers.grouped(Limits.KEYS) + " keys");
            }
            String name = text(client, NOBODY);
            store.callers.add(
                    new LogRows.Caller(name, address == client ? name : text(address, name), text(tierColumn, "")));
        }
        return id;
    }

    private void add(int column) {
        boolean has = records.has(column);
        store.callerIds.add(records.bytes, has ? records.from[column] : 0, has ? records.to[column] : 0);
    }

    private String text(int column, String otherwise) {
        String text = records.has(column) ? records.text(column) : otherwise;
        return layout.format == Format.NATIVE ? Csv.original(text) : text;
    }

    /** Keeps the first address of a list, without its port or brackets, and says whether that changed anything. */
    private boolean narrowToAddress(int column) {
        byte[] bytes = records.bytes;
        int from = records.from[column];
        int to = Bytes.trimEnd(bytes, from, Bytes.find(bytes, from, records.to[column], ','));
        int colon = Bytes.find(bytes, from, to, ':');
        if (colon < to && bytes[from] == '[') {
            to = Bytes.find(bytes, ++from, to, ']');
        } else if (colon < to && layout.format.isBalancer()) {
            do {
                to--;
            } while (bytes[to] != ':');
        } else if (colon < to
                && Bytes.find(bytes, colon + 1, to, ':') == to
                && Bytes.find(bytes, from, colon, '.') < colon) {
            to = colon;
        }
        boolean changed = to != records.to[column];
        records.set(column, from, to);
        return changed;
    }
}
