package dev.ratelab.log;

import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.LogColumn.Role;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds what each record asks for: from a request line, or from its own columns for the method and the path. */
final class Calls {
    private static final byte[] AFTER_SCHEME = Bytes.of("://");

    private final Records records;
    private final RowStore store;
    private final int requestColumn;
    private final int methodColumn;
    private final int pathColumn;

    Calls(Records records, Layout layout, RowStore store) {
        this.records = records;
        this.store = store;
        requestColumn = layout.of(Role.REQUEST);
        methodColumn = layout.of(Role.METHOD);
        pathColumn = layout.of(Role.PATH);
    }

    int callId(int status) {
        byte[] bytes = records.bytes;
        int methodFrom = 0;
        int methodTo = 0;
        int pathFrom = 0;
        int pathTo = 0;
        if (requestColumn >= 0) {
            int from = records.from[requestColumn];
            int to = records.to[requestColumn];
            int gap = Bytes.find(bytes, from, to, ' ');
            // What is no request line, such as "-", stands as the path, so that it fits no rule for a real one.
            methodFrom = from;
            methodTo = gap < to ? gap : from;
            pathFrom = gap < to ? gap + 1 : from;
            pathTo = Bytes.find(bytes, pathFrom, to, ' ');
        }
        if (records.has(methodColumn)) {
            methodFrom = records.from[methodColumn];
            methodTo = records.to[methodColumn];
        }
        if (records.has(pathColumn)) {
            pathFrom = records.from[pathColumn];
            pathTo = records.to[pathColumn];
        }
        pathTo = Bytes.find(bytes, pathFrom, pathTo, '?');
        if (pathFrom < pathTo && bytes[pathFrom] != '/') {
            int colon = Bytes.find(bytes, pathFrom, pathTo, ':');
            if (Bytes.startsWith(bytes, colon, pathTo, AFTER_SCHEME)) {
                pathFrom = Bytes.find(bytes, colon + AFTER_SCHEME.length, pathTo, '/');
            }
        }
        store.callIds.add(bytes, methodFrom, methodTo);
        store.callIds.add(bytes, pathFrom, pathTo);
        int id = store.callIds.finish(status);
        if (id == store.calls.size()) {
            store.calls.add(new Operation(
                    methodFrom == methodTo
                            ? Operation.DEFAULT.method()
                            : shared(Bytes.text(bytes, methodFrom, methodTo)),
                    pathFrom == pathTo ? Operation.DEFAULT.path() : path(bytes, pathFrom, pathTo),
                    status));
        }
        return id;
    }

    /** Servers log an odd byte as \xHH. It becomes an escape, as does a byte that is not UTF-8. */
    private static String path(byte[] bytes, int from, int to) {
        String text = Bytes.isUtf8(bytes, from, to)
                ? Bytes.text(bytes, from, to)
                : IntStream.range(from, to)
                        .mapToObj(at -> bytes[at] < 0
                                ? "%" + HexFormat.of().toHexDigits(bytes[at])
                                : Character.toString(bytes[at]))
                        .collect(Collectors.joining());
        return text.replace("\\x", "%");
    }

    private static String shared(String method) {
        return switch (method) {
            case "GET" -> "GET";
            case "POST" -> "POST";
            default -> method;
        };
    }
}
