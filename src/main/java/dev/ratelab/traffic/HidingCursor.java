package dev.ratelab.traffic;

import dev.ratelab.model.RequestBlock;

/** Drops the rows of a log that come while a change hides it. */
record HidingCursor(Emitter emitter, SourceCursor rows) implements SourceCursor {
    @Override
    public long nextNanos() {
        return rows.nextNanos();
    }

    @Override
    public void emit(RequestBlock block, long lastNanos) {
        int stage = emitter.stageAt(rows.nextNanos());
        int sizeBefore = block.size;
        rows.emit(block, Math.min(lastNanos, emitter.stageEndNanos(stage) - 1));
        if (stage > 0 && emitter.timeline.get(stage).settings().get(Source.HIDDEN)) {
            block.size = sizeBefore;
        }
    }

    @Override
    public void copyFrom(SourceCursor other) {
        rows.copyFrom(((HidingCursor) other).rows);
    }
}
