package dev.ratelab.log;

import java.util.BitSet;
import java.util.List;

/** A JSON object on each line. */
final class JsonLineRecords extends LineRecords {
    final JsonCells cells;

    JsonLineRecords(Lines lines, List<String> names, LateFields late) {
        super(lines);
        cells = new JsonCells(this, late);
        declare(names);
    }

    @Override
    void want(BitSet wanted) {
        cells.want(wanted);
    }

    @Override
    boolean cut() {
        if (Bytes.skipBlanks(bytes, cells.read(bytes, lines.from, lines.to), lines.to) < lines.to) {
            throw new Unreadable("has more after its JSON object");
        }
        return true;
    }
}
