package io.quayside.gateway.config;

import io.quayside.core.access.Scopes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** One value of an option that gives scopes to a name, such as {@code ops=tag:monitoring read:prod/*}. */
record ScopeMapping(String name, List<String> scopes) {
    static final class Converter implements ITypeConverter<ScopeMapping> {
        @Override
        public ScopeMapping convert(String text) {
            String[] sides = text.split("=", 2);
            if (sides.length < 2 || sides[0].isBlank() || sides[1].isBlank()) {
                throw new TypeConversionException(
                        "'" + text + "' is not like 'NAME=tag:monitoring read:*/*'. Spaces separate its scopes");
            }
            return new ScopeMapping(sides[0].strip(), List.of(sides[1].strip().split("\\s+", -1)));
        }
    }

    /**
     * @param prefix may stand before a scope, and is removed
     * @param isVariable whether a name other than {@code vhost} may stand in braces
     * @throws IllegalArgumentException if a scope would grant nothing
     */
    static Map<String, List<String>> byName(
            String option, List<ScopeMapping> mappings, String prefix, Predicate<String> isVariable) {
        Map<String, List<String>> byName = new LinkedHashMap<>();
        for (ScopeMapping mapping : mappings) {
            for (String written : mapping.scopes()) {
                String scope = written.startsWith(prefix) ? written.substring(prefix.length()) : written;
                if (!Scopes.isKnown(scope)) {
                    throw new IllegalArgumentException(option + ": '" + written
                            + "' is not a scope like tag:monitoring or read:VHOST/NAME. The vhost / is written %2F");
                } else if (Scopes.expand(scope, name -> Optional.of(name).filter(isVariable))
                        .isEmpty()) {
                    throw new IllegalArgumentException(option + ": '" + written + "' has an unknown variable");
                }
                byName.computeIfAbsent(mapping.name(), first -> new ArrayList<>())
                        .add(scope);
            }
        }
        return byName;
    }
}
