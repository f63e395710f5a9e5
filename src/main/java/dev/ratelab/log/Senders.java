package dev.ratelab.log;

import dev.ratelab.io.Csv;
import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogOptions;
import dev.ratelab.traffic.replay.LogRows;
import java.util.List;

/** Finds who sent each record. */
final class Senders {

    private final Records records;
    private final Layout layout;
    private final RowStore store;
    private final int addressColumn;
    private final int tierColumn;

    /** Where a log has the connection's own peer besides an address that it has worked out from headers. */
    private final int peerColumn;

    private final List<AddressRange> trustedProxies;

    /** How many records had no value for the key. */
    long keyless;

    /** Whether an address has had a port. Until one has, only new addresses are looked at. */
    private boolean decorated;

    Senders(Records records, Layout layout, RowStore store, Settings options) {
        trustedProxies = options.find(LogOptions.TRUSTED_PROXIES).orElse(List.of());
        this.records = records;
        this.layout = layout;
        this.store = store;
        addressColumn = layout.of(Role.IP);
        tierColumn = layout.of(Role.TIER);
        peerColumn = layout.peer;
    }

    int callerId() {
        boolean keyed = records.has(layout.key);
        keyless += keyed || (layout.key < 0 && records.has(addressColumn)) ? 0 : 1;
        boolean bare = records.has(addressColumn) && layout.format != Format.NATIVE;
        if (bare && decorated) {
            dropPort(addressColumn);
        }
        int client = keyed ? layout.key : addressColumn;
        int address = records.has(addressColumn) ? addressColumn : client;
        add(client);
        if (address != client || tierColumn >= 0 || peerColumn >= 0) {
            add(address);
            add(tierColumn);
            add(peerColumn);
        }
        int id = store.callerIds.finish(0);
        if (id == store.callers.size()) {
            decorated = decorated || (bare && dropPort(addressColumn));
            if (id == InputLimits.KEYS) {
                throw new InputException(
                        "the log has more clients than the limit of " + Numbers.grouped(InputLimits.KEYS) + " keys");
            }
            store.callers.add(caller(client, address, keyed && layout.forwarded));
        }
        return id;
    }

    private LogRows.Caller caller(int clientColumn, int loggedColumn, boolean keyedByForwarded) {
        String name = text(clientColumn, LogRows.NOBODY);
        String tier = text(tierColumn, "");
        String logged = loggedColumn == clientColumn ? name : text(loggedColumn, name);
        String peer = text(peerColumn, logged);
        if (keyedByForwarded) {
            String knownPeer = loggedColumn == clientColumn ? "" : peer;
            // Once the proxies are named, any other public peer is a caller, whatever header it sends.
            boolean direct = !trustedProxies.isEmpty()
                    && Address.parse(knownPeer).isPresent()
                    && !ForwardedFor.isProxy(knownPeer, trustedProxies);
            String sender = direct ? knownPeer : ForwardedFor.loggedSender(name, trustedProxies);
            return new LogRows.Caller(
                    sender, sender, tier, new LogRows.Hops(name, knownPeer, layout.name(clientColumn)));
        }
        // A balancer logs the address that it forwards, and some servers log a forwarded one in place of their peer's.
        boolean forwarded = loggedColumn == addressColumn
                && records.has(addressColumn)
                && (layout.format.isBalancer()
                        || !peer.equals(logged)
                        || (layout.format != Format.NATIVE && logged.indexOf(',') >= 0));
        if (!forwarded) {
            return new LogRows.Caller(name, logged, tier);
        }
        String sender = logged.indexOf(',') < 0 ? logged : ForwardedFor.loggedSender(logged, trustedProxies);
        return new LogRows.Caller(
                loggedColumn == clientColumn ? sender : name,
                sender,
                tier,
                new LogRows.Hops(logged, peer.equals(logged) ? "" : peer, ForwardedFor.HEADER));
    }

    private void add(int column) {
        boolean has = records.has(column);
        store.callerIds.add(records.bytes, has ? records.from[column] : 0, has ? records.to[column] : 0);
    }

    private String text(int column, String otherwise) {
        if (!records.has(column)) {
            return otherwise;
        }
        if (!Bytes.isUtf8(records.bytes, records.from[column], records.to[column])) {
            throw new InputException(
                    Words.printable(layout.name(column))
                            + " is not UTF-8 text, so different names would be taken for one; set encoding (--encoding) to the file's, such as GBK or windows-1252");
        }
        String text = Words.composed(records.text(column));
        return layout.format == Format.NATIVE ? Csv.original(text) : text;
    }

    /** Takes the port and brackets off a single address, and says whether that changed anything. */
    private boolean dropPort(int column) {
        byte[] bytes = records.bytes;
        int from = records.from[column];
        int to = records.to[column];
        if (Bytes.find(bytes, from, to, ',') < to) {
            return false;
        }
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
