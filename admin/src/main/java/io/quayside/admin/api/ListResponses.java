package io.quayside.admin.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.topology.NamePattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Builds responses as the request's query asks: filtered by name, sorted, paged, and cut down to some columns. */
public final class ListResponses {
    private static final int MAX_PAGE_SIZE = 500;
    private static final Comparator<JsonNode> BY_VALUE = Comparator.comparingDouble(JsonNode::doubleValue)
            .thenComparing(node -> node.isNumber() ? "" : node.asText());

    private ListResponses() {}

    public static ApiResponse one(ApiRequest call, ObjectNode item) {
        return ApiResponse.json(columns(call, item));
    }

    public static ApiResponse of(ApiRequest call, Stream<ObjectNode> items) {
        return of(call, items.toList(), item -> item.path("name").asText(), item -> item);
    }

    /** Converts only the items that are shown to JSON, one at a time, to bound the memory used. */
    public static <T> ApiResponse of(
            ApiRequest call, List<T> all, Function<T, String> name, Function<T, ObjectNode> json) {
        Predicate<String> wanted = filter(call);
        String sought = call.query("search").orElse("").toLowerCase(Locale.ROOT);
        List<T> found = sorted(
                call,
                all.stream()
                        .filter(item -> wanted.test(name.apply(item))
                                && (sought.isEmpty() || mentions(json.apply(item), sought)))
                        .toList(),
                json);
        Function<List<T>, Iterator<ObjectNode>> shown = some ->
                some.stream().map(item -> columns(call, json.apply(item))).iterator();
        if (call.query("page").isEmpty()) {
            return ApiResponse.json(shown.apply(found));
        }
        int size = call.number("page_size", 100, 1, MAX_PAGE_SIZE);
        int pages = (found.size() + size - 1) / size;
        int page = call.number("page", 1, 1, Integer.MAX_VALUE);
        if (page > Math.max(1, pages)) {
            throw new ApiException(HttpResponseStatus.BAD_REQUEST, "bad_request", "page_out_of_range");
        }
        List<T> onPage = found.subList((page - 1) * size, Math.min(found.size(), page * size));
        return ApiResponse.json(new TreeMap<>(Map.of(
                "total_count", all.size(),
                "filtered_count", found.size(),
                "item_count", onPage.size(),
                "page", page,
                "page_size", size,
                "page_count", pages,
                "items", shown.apply(onPage))));
    }

    private static boolean mentions(JsonNode value, String lowerCase) {
        return value.isTextual()
                ? value.asText().toLowerCase(Locale.ROOT).contains(lowerCase)
                : value.valueStream().anyMatch(part -> mentions(part, lowerCase));
    }

    private static Predicate<String> filter(ApiRequest call) {
        String text = call.query("name").orElse("");
        if (!call.flag("use_regex")) {
            return name -> name.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
        }
        try {
            return new NamePattern("(?i)" + text)::isFoundIn;
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest("name is not a regular expression");
        }
    }

    private static <T> List<T> sorted(ApiRequest call, List<T> items, Function<T, ObjectNode> json) {
        List<T> sorted = new ArrayList<>(call.query("sort")
                .map(path -> items.stream()
                        .map(item -> Map.entry(at(json.apply(item), path), item))
                        .sorted(Map.Entry.comparingByKey(BY_VALUE))
                        .map(Map.Entry::getValue)
                        .toList())
                .orElse(items));
        if (call.flag("sort_reverse")) {
            Collections.reverse(sorted);
        }
        return sorted;
    }

    private static ObjectNode columns(ApiRequest call, ObjectNode item) {
        if (call.query("columns").isEmpty()) {
            return item;
        }
        ObjectNode some = ApiResponse.object();
        for (String path : call.query("columns").orElseThrow().split(",", -1)) {
            if (!at(item, path).isMissingNode()) {
                String[] steps = path.split("\\.", -1);
                ObjectNode parent = some;
                for (int i = 0; i < steps.length - 1; i++) {
                    parent = parent.withObjectProperty(steps[i]);
                }
                parent.set(steps[steps.length - 1], at(item, path));
            }
        }
        return some;
    }

    private static JsonNode at(JsonNode item, String dottedPath) {
        JsonNode found = item;
        for (String step : dottedPath.split("\\.", -1)) {
            found = found.path(step);
        }
        return found;
    }
}
