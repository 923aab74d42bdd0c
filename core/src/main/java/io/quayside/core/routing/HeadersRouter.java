package io.quayside.core.routing;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Resource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A binding matches when all, or any, of its arguments are among the message's headers. */
final class HeadersRouter implements Router {
    private static final String MODE = "x-match";
    private static final Set<String> MODES = Set.of("all", "any", "all-with-x", "any-with-x");

    private final MessageReader reader;
    private final Map<Binding, Condition> conditions = new LinkedHashMap<>();

    private record Condition(boolean needsAll, Map<String, Value> wanted) {
        boolean holdsFor(Map<String, Value> headers) {
            for (Map.Entry<String, Value> want : wanted.entrySet()) {
                Value actual = headers.get(want.getKey());
                // A binding's argument without a value asks only that the header be there.
                boolean found = actual != null
                        && (want.getValue() instanceof Value.Null
                                || want.getValue().sameAs(actual));
                if (found != needsAll) {
                    return found;
                }
            }
            return needsAll;
        }
    }

    HeadersRouter(MessageReader reader) {
        this.reader = reader;
    }

    @Override
    public Optional<String> objection(Binding binding) {
        return MODES.contains(mode(binding))
                ? Optional.empty()
                : Optional.of("Invalid x-match field value; expected all, any, all-with-x, or any-with-x");
    }

    @Override
    public void add(Binding binding) {
        String mode = mode(binding);
        Map<String, Value> wanted = new HashMap<>(binding.arguments());
        wanted.keySet().removeIf(name -> name.equals(MODE) || (name.startsWith("x-") && !mode.endsWith("-with-x")));
        conditions.put(binding, new Condition(mode.startsWith("all"), wanted));
    }

    @Override
    public void remove(Binding binding) {
        conditions.remove(binding);
    }

    @Override
    public void route(Message message, List<Resource> matched) {
        Map<String, Value> headers = reader.headers(message);
        conditions.forEach((binding, condition) -> {
            if (condition.holdsFor(headers)) {
                matched.add(binding.destination());
            }
        });
    }

    private static String mode(Binding binding) {
        return binding.arguments().getOrDefault(MODE, Value.of("all")) instanceof Value.Text text ? text.value() : "";
    }
}
