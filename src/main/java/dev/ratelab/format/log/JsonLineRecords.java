package dev.ratelab.format.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** A JSON object on each line. */
final class JsonLineRecords extends LineRecords {
    private final JsonCells cells = new JsonCells(this);

    JsonLineRecords(Lines lines, List<String> names) {
        super(lines);
        declare(names);
    }

    @Override
    void want(BitSet wanted) {
        cells.want(wanted);
    }

    @Override
    boolean cut() {
        try (JsonParser parser = JsonCells.FACTORY.createParser(bytes, lines.from, lines.to - lines.from)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new Unreadable("is not a JSON object");
            }
            cells.read(parser);
            if (parser.nextToken() != null) {
                throw new Unreadable("has more after its JSON object");
            }
            return true;
        } catch (IOException e) {
            throw new Unreadable("is not a JSON object");
        }
    }
}
