package dev.ratelab.gui.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.text.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class WorkerTest {
    private final Deque<Runnable> background = new ArrayDeque<>();
    private final Worker worker =
            new Worker(Message.verbatim("Working"), new Worker.Threads(background::add, Runnable::run));
    private final List<String> heard = new ArrayList<>();

    private void submit(Function<Progress, String> work) {
        worker.submit(work, heard::add, problem -> heard.add("problem: " + problem.getMessage()));
    }

    private void runAll() {
        while (!background.isEmpty()) {
            background.remove().run();
        }
    }

    @Test
    void ofThoseThatWaitOnlyTheNewestIsDone() {
        List.of("first", "second", "third").forEach(name -> submit(progress -> name));
        runAll();
        assertThat(heard).containsExactly("first", "third");
        assertThat(worker.busy()).isFalse();
    }

    @Test
    void cancelledWorkStopsAtItsNextReportAndSaysSo() {
        submit(progress -> {
            progress.advanced(1);
            heard.add("went on");
            return "done";
        });
        worker.cancel();
        runAll();
        assertThat(heard).containsExactly("problem: Working was cancelled");
    }

    @Test
    void badInputIsHandedBackAndTheWorkerGoesOn() {
        submit(progress -> {
            throw new InputException(Message.verbatim("too big"));
        });
        submit(progress -> "next");
        runAll();
        assertThat(heard).containsExactly("problem: too big", "next");
    }
}
