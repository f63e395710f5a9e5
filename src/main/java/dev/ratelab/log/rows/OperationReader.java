package dev.ratelab.log.rows;

import dev.ratelab.log.format.ColumnLayout;
import dev.ratelab.log.records.Bytes;
import dev.ratelab.log.records.Records;
import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.LogColumn.Role;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Finds each record's operation, in a request line or in columns for the method and the path, and numbers them. */
final class OperationReader {
    private static final byte[] AFTER_SCHEME = Bytes.utf8("://");

    private final Records records;
    private final RowStore store;
    private final int requestColumn;
    private final int methodColumn;
    private final int pathColumn;

    /** A log may have millions of operations, which should share one string for each method. */
    private final Map<String, String> methods = new HashMap<>();

    OperationReader(Records records, ColumnLayout layout, RowStore store) {
        this.records = records;
        this.store = store;
        requestColumn = layout.of(Role.REQUEST);
        methodColumn = layout.of(Role.METHOD);
        pathColumn = layout.of(Role.PATH);
    }

    int operationId(int status) {
        byte[] bytes = records.bytes;
        int methodFrom = 0;
        int methodTo = 0;
        int pathFrom = 0;
        int pathTo = 0;
        if (requestColumn >= 0) {
            int from = records.from[requestColumn];
            int to = records.to[requestColumn];
            int gap = Bytes.find(bytes, from, to, ' ');
            // Text that is not a request line, such as "-", becomes the path. Then no rule for a real path matches it.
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
        store.operationIds.add(bytes, methodFrom, methodTo);
        store.operationIds.add(bytes, pathFrom, pathTo);
        int id = store.operationIds.finish(status);
        if (id == store.operations.size()) {
            String method =
                    methodFrom == methodTo ? Operation.DEFAULT.method() : Bytes.text(bytes, methodFrom, methodTo);
            String path = pathFrom == pathTo ? Operation.DEFAULT.path() : path(bytes, pathFrom, pathTo);
            store.operations.add(new Operation(methods.computeIfAbsent(method, unused -> method), path, status));
        }
        return id;
    }

    /** Servers log an unusual byte as \xHH. That becomes %HH, and so does a byte that is not UTF-8. */
    private static String path(byte[] bytes, int from, int to) {
        if (Bytes.isUtf8(bytes, from, to)) {
            return Bytes.text(bytes, from, to).replace("\\x", "%");
        }
        StringBuilder path = new StringBuilder();
        for (int at = from; at < to; at++) {
            path.append(bytes[at] < 0 ? "%" + HexFormat.of().toHexDigits(bytes[at]) : Character.toString(bytes[at]));
        }
        return path.toString().replace("\\x", "%");
    }
}
