package io.quayside.cluster.plan;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Spreads groups over nodes, evenly and with few moves: first their copies, and then their leaders. */
final class Spread {
    private static final int COPIES = 3;

    private final Set<String> members;
    private final Map<String, Placement> placements;

    Spread(Set<String> members, Map<String, Placement> placements) {
        this.members = new TreeSet<>(members);
        this.placements = new TreeMap<>(placements);
    }

    /** For one more group. */
    List<String> nodesForNew() {
        String leader =
                Collections.min(members, Comparator.comparingLong(this::led).thenComparingLong(this::held));
        return filled(List.of(leader));
    }

    /** After the members have changed. */
    Map<String, Placement> rebalanced() {
        for (Map.Entry<String, Placement> each : placements.entrySet()) {
            Placement old = each.getValue();
            each.setValue(
                    old.on(filled(old.nodes().stream().filter(members::contains).toList())));
        }
        untilSettled(this::withCopyMoved);
        untilSettled(this::withLeadMoved);
        return placements;
    }

    private List<String> filled(List<String> some) {
        return Stream.concat(
                        some.stream(),
                        members.stream()
                                .filter(node -> !some.contains(node))
                                .sorted(Comparator.comparingLong(this::held)))
                .limit(COPIES)
                .toList();
    }

    /** Each move makes the counts more even, so this ends. */
    private void untilSettled(UnaryOperator<Placement> move) {
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Map.Entry<String, Placement> each : placements.entrySet()) {
                Placement next = move.apply(each.getValue());
                moved |= !next.equals(each.setValue(next));
            }
        }
    }

    private Placement withCopyMoved(Placement placement) {
        String fullest = Collections.max(
                placement.nodes(), Comparator.comparingLong(this::held).thenComparing(placement.nodes()::indexOf));
        return members.stream()
                .filter(node -> !placement.nodes().contains(node))
                .min(Comparator.comparingLong(this::held))
                .filter(emptiest -> held(fullest) - held(emptiest) > 1)
                .map(emptiest -> placement.on(placement.nodes().stream()
                        .map(node -> node.equals(fullest) ? emptiest : node)
                        .toList()))
                .orElse(placement);
    }

    private Placement withLeadMoved(Placement placement) {
        String idlest = Collections.min(placement.nodes(), Comparator.comparingLong(this::led));
        return led(placement.leader()) - led(idlest) > 1 ? placement.ledBy(idlest) : placement;
    }

    private long held(String node) {
        return placements.values().stream()
                .filter(each -> each.nodes().contains(node))
                .count();
    }

    private long led(String node) {
        return placements.values().stream()
                .filter(each -> !each.nodes().isEmpty() && each.leader().equals(node))
                .count();
    }
}
