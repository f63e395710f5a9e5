package dev.ratelab.policy;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.store.StoreFaults;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.product.nginx.Nginx;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Set;

/** Several servers behind a balancer, each with its own limiter state or all sharing one. */
public final class Cluster {
    /** How a request finds its node. */
    public enum Balance {
        ROUND_ROBIN,
        RANDOM,
        STICKY
    }

    /** Where limiter state lives. */
    public enum Store {
        LOCAL,
        SHARED
    }

    public static final Param<Long> NODES =
            Param.required("nodes", new Kind.Count(1, 10_000), "3", Message.of("policy.fields.clusterNodesHelp"));
    public static final Param<Balance> BALANCE =
            Param.choice("balance", Balance.ROUND_ROBIN, Message.of("policy.fields.clusterBalanceHelp"));
    public static final Param<Store> STORE =
            Param.choice("store", Store.LOCAL, Message.of("policy.fields.clusterStoreHelp"));
    public static final Param<Boolean> DIVIDE =
            Param.withDefault("divide", Kinds.FLAG, false, Message.of("policy.fields.clusterDivideHelp"));
    public static final Part.Group FAULTS =
            new Part.Group("faults", StoreFaults.SECTION, Message.of("policy.fields.clusterFaultsHelp"));

    public static final Section SECTION = Section.of("cluster", NODES, BALANCE, STORE, DIVIDE, FAULTS);

    private static final Set<Param<Long>> AMOUNTS_FROM_ZERO = Set.of(TokenBucket.INITIAL, Nginx.BURST, Nginx.DELAY);

    private Cluster() {}

    /** Refuses faults that this cluster's store, or one of these rules, cannot have. */
    static void check(Settings cluster, List<Rule> rules) {
        cluster.find(FAULTS).map(StoreFaults::new).ifPresent(faults -> {
            if (cluster.get(STORE) != Store.SHARED) {
                throw new InputException("faults need store \"shared\"");
            }
            if (faults.skewed() && cluster.get(BALANCE) != Balance.ROUND_ROBIN) {
                throw new InputException("skew needs balance \"round-robin\"");
            }
            for (Rule rule : rules) {
                faults.check(rule.limiter());
                if (rule.refund() != Rule.Refund.NONE && !faults.atomic()) {
                    throw new InputException("a refund needs update \"atomic\" and no skew");
                }
            }
        });
    }

    /** A rule's limiter as the policy's stores run it. */
    public static Limiter limiter(BoundPolicy bound, Rule rule, Limiter.Context context) {
        Spec<Algorithm> spec = bound.policy().limiterOnNode(rule);
        Settings cluster = bound.policy().settings().group(Policy.CLUSTER);
        return cluster.find(FAULTS)
                .map(faults -> new StoreFaults(faults)
                        .create(spec, context, cluster.get(NODES).intValue(), bound.seed()))
                .orElseGet(() -> spec.type().create(spec.settings(), context));
    }

    /** A node's share of a limiter's amounts and rates. */
    static Spec<Algorithm> share(Spec<Algorithm> limiter, int nodes) {
        Settings settings = limiter.settings();
        for (Param<?> param : limiter.type().params()) {
            Object value = settings.find(param).orElse(null);
            if (value instanceof Long amount
                    && (param.kind().equals(Kinds.AMOUNT) || AMOUNTS_FROM_ZERO.contains(param))) {
                settings = settings.withText(param, Long.toString(ExactMath.mulDivUp(amount, 1, nodes)));
            } else if (value instanceof Double perSecond && param.kind().equals(Algorithm.PER_SECOND)) {
                settings = settings.withText(param, Double.toString(perSecond / nodes));
            } else if (value instanceof Rate rate && param.equals(Nginx.RATE)) {
                long count = rate.count().longValueExact();
                long perMinute = count * (Durations.MINUTE / rate.periodNanos());
                settings = settings.with(
                        Nginx.RATE,
                        count % nodes == 0
                                ? Rate.of(count / nodes, rate.periodNanos())
                                : Rate.of(ExactMath.mulDivUp(perMinute, 1, nodes), Durations.MINUTE));
            } else if (value instanceof Rate rate) {
                settings = settings.withText(
                        param,
                        rate.count().toPlainString() + "/"
                                + Durations.format(ExactMath.mulDiv(rate.periodNanos(), nodes, 1)));
            }
        }
        return limiter.with(settings);
    }
}
