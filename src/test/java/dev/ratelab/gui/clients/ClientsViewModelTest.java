package dev.ratelab.gui.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClientsViewModelTest {
    /** Each client may send 5 requests. Ann sends 4 and Bob sends 6. */
    private final Session session = WindowDriver.sessionWithoutWindow(Lab.scenario(
            "",
            "{'client': 'ann', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 4}}, {'client': 'bob', 'pattern': {'type': 'bursts', 'at': '2s', 'size': 6}}",
            Lab.policy(Lab.window("fixed-window", 5, "10s"))));

    private final ClientsViewModel model = new ClientsViewModel(session);

    private ClientsViewModel.Rows rows() {
        return model.rows.get().orElseThrow();
    }

    private List<String> names() {
        return rows().ids().intStream().mapToObj(rows().table()::name).toList();
    }

    @Test
    void theMostRejectedComeFirstUntilTheUserSortsOrSearches() {
        session.show(ViewTab.CLIENTS);
        assertThat(names()).containsExactly("bob", "ann");
        model.sortBy(ClientTable.Column.CLIENT, false);
        assertThat(names()).containsExactly("ann", "bob");
        model.search.set("BO");
        assertThat(names()).containsExactly("bob");
        assertThat(ClientsViewModel.totals(rows().table().summary(), 0)
                        .get(0)
                        .count()
                        .english())
                .isEqualTo("1 of 10 requests");
        session.show(ViewTab.SIMULATE);
        assertThat(model.rows.get()).isEmpty();
    }

    @Test
    void onlyARefusedClientIsExplained() {
        List<Session.Why> asked = new ArrayList<>();
        session.onWhy(asked::add);
        session.show(ViewTab.CLIENTS);
        // Opening a row leaves the view, so each is opened from the table afresh.
        for (int id : rows().ids().toIntArray()) {
            session.show(ViewTab.CLIENTS);
            model.open(id);
        }
        assertThat(asked).hasSize(1);
        assertThat(session.client.get()).contains("bob");
    }
}
