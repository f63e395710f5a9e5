package dev.ratelab.io;

import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Files that ship in the jar. */
public final class Bundled {
    private Bundled() {}

    public static String text(String name) {
        try (InputStream in = Objects.requireNonNull(Bundled.class.getResourceAsStream("/" + name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The product's name and version. */
    public static String release() {
        return "RateLab " + text("version.txt").strip();
    }

    /** A folder's index.txt: ids in the order that menus list them, under headings that begin with #. */
    public static Map<String, List<String>> index(String folder) {
        Map<String, List<String>> groups = new LinkedHashMap<>();
        List<String> group = new ArrayList<>();
        for (String line : text(folder + "/index.txt").lines().toList()) {
            if (line.startsWith("#")) {
                group = groups.computeIfAbsent(line.substring(1).strip(), heading -> new ArrayList<>());
            } else if (!line.isBlank()) {
                group.add(line.strip());
            }
        }
        return groups;
    }

    public static List<String> ids(String folder) {
        return index(folder).values().stream().flatMap(List::stream).toList();
    }

    /** The JSON file of an id that the folder's index lists. */
    public static String listed(String folder, Message noun, String id) {
        if (!ids(folder).contains(id)) {
            throw Words.unknown(noun, id, ids(folder));
        }
        return text(folder + "/" + id + ".json");
    }
}
