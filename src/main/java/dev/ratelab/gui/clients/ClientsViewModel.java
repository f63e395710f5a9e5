package dev.ratelab.gui.clients;

import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.report.NumberStyle;
import dev.ratelab.report.TableLayout;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** How one policy treated each client. A log can have a million clients, so sorting and searching happen on a worker. */
final class ClientsViewModel {
    /** The figures, and the ids of the rows to show, in order. */
    record Rows(ClientTable table, IntList ids) {}

    /** The lost requests of everyone, or of one group of clients. */
    record Total(Message name, Message share, Message count) {}

    final BooleanProperty active = new SimpleBooleanProperty();
    final ObservableList<String> policyNames = FXCollections.observableArrayList();
    final StringProperty policy = new SimpleStringProperty();
    final ObjectProperty<ClientTable.By> grouping = new SimpleObjectProperty<>(ClientTable.By.CLIENT);
    final StringProperty search = new SimpleStringProperty("");
    final ObjectProperty<Optional<Rows>> rows = new SimpleObjectProperty<>(Optional.empty());
    final BooleanProperty outOfDate = new SimpleBooleanProperty();

    private final Session session;
    private final Worker counter;
    private final Worker sorter;
    private ClientTable.Column sortColumn = ClientTable.Column.REJECTED;
    private boolean descending = true;

    /** The newest figures. They reach {@link #rows} once they are sorted. */
    private Optional<ClientTable> counted = Optional.empty();

    ClientsViewModel(Session session) {
        this.session = session;
        counter = session.worker(Message.of("gui.clients.table.counting"));
        sorter = session.worker(Message.of("gui.clients.table.sorting"));
        session.runner.runProperty().subscribe(this::refresh);
        active.subscribe((before, now) -> refresh());
        policy.subscribe((before, now) -> count());
        grouping.subscribe((before, now) -> count());
        search.subscribe((before, now) -> sort());
    }

    private Stream<Recording> recordings() {
        return session.run().filter(run -> active.get()).stream().flatMap(run -> run.recordings().stream());
    }

    private void refresh() {
        List<String> names =
                recordings().map(recording -> recording.summary().name()).toList();
        if (!names.isEmpty() && !policyNames.equals(names)) {
            String chosen = policy.get();
            policyNames.setAll(names);
            policy.set(policyNames.contains(chosen) ? chosen : names.get(0));
        }
        count();
    }

    private void count() {
        outOfDate.set(true);
        counted = Optional.empty();
        sorter.stop();
        Optional<Recording> chosen = recordings()
                .filter(each -> each.summary().name().equals(policy.get()))
                .findFirst();
        if (chosen.isEmpty()) {
            // The figures refer to the traffic, which can be a large log, so they are not kept.
            counter.stop();
            rows.set(Optional.empty());
            return;
        }
        Recording recording = chosen.get();
        ClientTable.By by = grouping.get();
        counter.submit(
                recording.summary().offered(),
                progress -> ClientTable.of(
                        recording.setup(), by, recording.summary().spanNanos(), progress),
                table -> {
                    counted = Optional.of(table);
                    sort();
                },
                session::complain);
    }

    void sortBy(ClientTable.Column column, boolean largestFirst) {
        if (column != sortColumn || largestFirst != descending) {
            sortColumn = column;
            descending = largestFirst;
            sort();
        }
    }

    private void sort() {
        String text = search.get();
        ClientTable.Column column = sortColumn;
        boolean largestFirst = descending;
        counted.ifPresent(table -> sorter.submit(
                progress -> IntArrayList.wrap(table.rows(text, column, largestFirst)),
                ids -> {
                    rows.set(Optional.of(new Rows(table, ids)));
                    outOfDate.set(false);
                },
                session::complain));
    }

    /** Whether a column can tell any two clients of this traffic apart. */
    boolean isUseful(ClientTable.Column column) {
        return session.run()
                .map(run -> TableLayout.tellsApart(column, run.traffic()))
                .orElse(true);
    }

    /** The total of everyone, and then those of the first groups. */
    static List<Total> totals(Summary summary, int mostGroups) {
        return Stream.concat(
                        Stream.of(total(Message.of("gui.clients.table.everyone"), summary, Summary::fate)),
                        summary.fatesByGroup().keySet().stream()
                                .limit(mostGroups)
                                .map(group -> total(
                                        group,
                                        summary,
                                        end -> end.fatesByGroup().getOrDefault(group, Summary.Fate.NONE))))
                .toList();
    }

    private static Total total(Message name, Summary summary, Function<Summary, Summary.Fate> fate) {
        Message share =
                NumberStyle.SHARE.describe(summary.range(end -> fate.apply(end).lostShare()));
        Message lost = NumberStyle.COUNT.describe(
                summary.range(end -> (double) fate.apply(end).lost()));
        Message requests = Counted.REQUESTS.of(fate.apply(summary).requests());
        return new Total(
                name,
                Message.of("gui.clients.table.lost", share),
                Message.of("gui.clients.table.lostOf", lost, requests));
    }

    boolean wasRefused(int id) {
        return rows.get().filter(shown -> shown.table().rejected(id) > 0).isPresent();
    }

    /** Makes the lanes draw this row's client. */
    void follow(int id) {
        rows.get()
                .ifPresent(shown -> session.client.set(Optional.of(shown.table().clientName(id))));
    }

    /** Explains a client's first rejection. If it has none, this only shows the lanes. */
    void open(int id) {
        if (wasRefused(id)) {
            ClientTable table = rows.get().orElseThrow().table();
            session.ask(table.clientName(id), new Session.Why(table.summary().name(), OptionalInt.empty()));
        } else {
            session.show(ViewTab.SIMULATE);
        }
    }
}
