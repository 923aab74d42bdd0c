package io.quayside.core.routing;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A binding's key is a pattern of dot-separated words, where {@code *} stands for one word and {@code #} for any
 * number. The patterns form a trie that is walked along all branches at once, so no pattern can make it backtrack.
 */
final class TopicRouter implements Router {
    private static final String ONE_WORD = "*";
    private static final String ANY_WORDS = "#";

    private final Node root = new Node(false);

    /**
     * Counts the words that all searches have consumed, so that a node can tell whether this step has already reached
     * it.
     */
    private long step;

    /** Most nodes have one child or none, and no binding, so they allocate neither a map nor a router. */
    private static final class Node {
        final boolean matchesAnyWords;

        @Nullable
        Node oneWord;

        @Nullable
        Node anyWords;

        @Nullable
        Map<String, Node> byWord;

        @Nullable
        FanoutRouter endingHere;

        long reachedAtStep;

        Node(boolean matchesAnyWords) {
            this.matchesAnyWords = matchesAnyWords;
        }

        @Nullable
        Node child(String word) {
            return switch (word) {
                case ONE_WORD -> oneWord;
                case ANY_WORDS -> anyWords;
                default -> byWord == null ? null : byWord.get(word);
            };
        }

        void setChild(String word, @Nullable Node child) {
            switch (word) {
                case ONE_WORD -> oneWord = child;
                case ANY_WORDS -> anyWords = child;
                default -> {
                    Map<String, Node> all = byWord == null ? new HashMap<>(2) : byWord;
                    all.compute(word, (same, earlier) -> child);
                    byWord = all.isEmpty() ? null : all;
                }
            }
        }

        boolean isEmpty() {
            return endingHere == null && oneWord == null && anyWords == null && byWord == null;
        }
    }

    @Override
    public void add(Binding binding) {
        Node node = root;
        for (String word : words(binding.key())) {
            Node child = node.child(word);
            if (child == null) {
                child = new Node(word.equals(ANY_WORDS));
                node.setChild(word, child);
            }
            node = child;
        }
        node.endingHere = node.endingHere == null ? new FanoutRouter() : node.endingHere;
        node.endingHere.add(binding);
    }

    @Override
    public void remove(Binding binding) {
        remove(root, words(binding.key()), 0, binding);
    }

    /** Returns true if {@code node} is left empty. */
    private static boolean remove(Node node, String[] words, int depth, Binding binding) {
        if (depth == words.length) {
            FanoutRouter ending = requireNonNull(node.endingHere);
            ending.remove(binding);
            node.endingHere = ending.isEmpty() ? null : ending;
        } else if (remove(requireNonNull(node.child(words[depth])), words, depth + 1, binding)) {
            node.setChild(words[depth], null);
        }
        return node.isEmpty();
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        List<String> keys = message.route().keys();
        Collection<Node> ends = keys.size() == 1
                ? walk(keys.get(0))
                : keys.stream().flatMap(key -> walk(key).stream()).distinct().toList();
        for (Node node : ends) {
            if (node.endingHere != null) {
                node.endingHere.route(message, matched);
            }
        }
    }

    private List<Node> walk(String key) {
        List<Node> reached = new ArrayList<>();
        step++;
        enter(root, reached);
        for (String word : words(key)) {
            List<Node> next = new ArrayList<>();
            step++;
            for (Node node : reached) {
                enter(node.child(word), next);
                enter(node.oneWord, next);
                if (node.matchesAnyWords) {
                    enter(node, next);
                }
            }
            reached = next;
        }
        return reached;
    }

    /** Reaching a node also reaches each {@code #} after it, which may match no word. */
    private void enter(@Nullable Node first, List<Node> reached) {
        Node node = first;
        while (node != null && node.reachedAtStep != step) {
            node.reachedAtStep = step;
            reached.add(node);
            node = node.anyWords;
        }
    }

    private static String[] words(String key) {
        return key.isEmpty() ? new String[0] : key.split("\\.", -1);
    }
}
