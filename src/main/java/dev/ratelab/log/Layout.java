package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogOptions;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of a file's columns plays each role, from its format and the source's {@code columns} and {@code key}. */
final class Layout {
    static final List<String> KEYS = List.of("address", "user", "forwarded");

    final Format format;
    final ColumnNames names;

    /** The column that names the client. Where it is empty, the address does. */
    final int key;

    /** Whether the key is a list of forwarded addresses, which then stands for the address too. */
    final boolean forwarded;

    /** The connection's own peer, in a format whose address may have come from a forwarding header. */
    final int peer;

    /** The columns whose sum is the duration, and the power of ten that makes it nanoseconds. */
    final int[] durations;

    final int durationPower;

    /** Whether the logged time is when the response ended. */
    final boolean endTimes;

    /** Pairs of a role's column and another that plays the role in records that lack the first. */
    final IntArrayList substitutes = new IntArrayList();

    private final List<String> columns;
    private final Map<Role, Integer> roles = new EnumMap<>(Role.class);

    Layout(Format format, List<String> columns, Settings options) {
        this.format = format;
        this.columns = columns;
        names = new ColumnNames(columns);
        List<LogColumn> given = options.find(LogOptions.COLUMNS).orElse(List.of());
        for (LogColumn column : given) {
            roles.put(column.role(), InputException.within("columns", () -> names.require(column.name())));
        }
        addUsual(Set.copyOf(roles.keySet()));
        if (Collections.disjoint(roles.keySet(), Role.TIMES)) {
            throw new InputException(noTime());
        }
        key = options.find(LogOptions.KEY)
                .map(name -> InputException.within("key", () -> findKey(name.strip())))
                .orElse(of(Role.CLIENT) < 0 && of(Role.IP) < 0 ? of(Role.FORWARDED) : of(Role.CLIENT));
        forwarded = key >= 0 && (key == of(Role.FORWARDED) || LogKey.of(options).kind() == LogKey.Kind.FORWARDED);
        int remote = format == Format.CADDY ? names.find("request.remote_ip") : Records.NO_COLUMN;
        peer = remote == of(Role.IP) ? Records.NO_COLUMN : remote;
        Optional<Role> duration =
                Role.DURATIONS.stream().filter(roles::containsKey).findFirst();
        durationPower = 3 * duration.map(Role.DURATIONS::indexOf).orElse(0);
        durations = format.isBalancer() && of(Role.DURATION_S) == names.find("target_processing_time")
                ? new int[] {of(Role.DURATION_S) - 1, of(Role.DURATION_S), of(Role.DURATION_S) + 1}
                : duration.stream().mapToInt(this::of).toArray();
        // nginx writes its line when the response ends, whatever the time's column is called.
        boolean nginx = durations.length == 1 && columns.get(durations[0]).equalsIgnoreCase("request_time");
        endTimes = !roles.containsKey(Role.OFFSET_MS) && (roles.containsKey(Role.END) || nginx);
        wanted().stream()
                .filter(names::isRepeated)
                .filter(column -> format != Format.NGINX)
                .findFirst()
                .ifPresent(column -> {
                    throw new InputException(
                            "has two columns named " + Words.quote(columns.get(column)) + "; rename one");
                });
    }

    private void addUsual(Set<Role> given) {
        for (LogColumn candidate : format.candidates()) {
            Role role = candidate.role();
            int column = names.find(candidate.name());
            boolean replaced = (Role.TIMES.contains(role) && !Collections.disjoint(given, Role.TIMES))
                    || (Role.DURATIONS.contains(role) && !Collections.disjoint(given, Role.DURATIONS));
            // API Gateway's requestTime is a date, and nginx's request_time a duration.
            boolean namesake = candidate.name().equals("request_time")
                    && column >= 0
                    && !columns.get(column).contains("_");
            if (column >= 0 && !replaced && !namesake && !roles.containsValue(column)) {
                Integer first = roles.putIfAbsent(role, column);
                if (first != null
                        && format.isFreeForm()
                        && !given.contains(role)
                        && !candidate.name().equals("date")) {
                    substitutes.add(first.intValue());
                    substitutes.add(column);
                }
            }
        }
    }

    private String noTime() {
        if (format == Format.NGINX) {
            return "the log format has no time; it needs $time_local, $time_iso8601 or $msec";
        }
        return "has no time column. It needs offset_ms, time or timestamp, or columns to name one, as in"
                + " --columns time=NAME. Its columns are: "
                + (columns.isEmpty() ? "none" : String.join(", ", names.listed())) + ". Expected: " + Format.KNOWN;
    }

    private int usualKey(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "address", "ip" -> of(Role.IP);
            case "user" -> of(Role.USER);
            case "forwarded" -> of(Role.FORWARDED);
            default -> Records.NO_COLUMN;
        };
    }

    private int findKey(String name) {
        int usual = usualKey(name);
        if (usual < 0 && !names.has(name) && KEYS.contains(name)) {
            throw new InputException(
                    "no column is known to hold the " + name + "; name one of: " + String.join(", ", names.listed()));
        }
        return usual >= 0 ? usual : names.require(name);
    }

    /** The role's column, or {@link Records#NO_COLUMN}. */
    int of(Role role) {
        return roles.getOrDefault(role, Records.NO_COLUMN);
    }

    boolean realTimes() {
        return of(Role.OFFSET_MS) < 0;
    }

    /** The columns that a request is made from. */
    BitSet wanted() {
        BitSet wanted = new BitSet();
        roles.forEach((role, column) -> {
            if (role != Role.USER && role != Role.FORWARDED) {
                wanted.set(column);
            }
        });
        Arrays.stream(durations).forEach(wanted::set);
        IntStream.of(key, peer).filter(column -> column >= 0).forEach(wanted::set);
        for (int i = 0; i < substitutes.size(); i += 2) {
            if (wanted.get(substitutes.getInt(i))) {
                wanted.set(substitutes.getInt(i + 1));
            }
        }
        return wanted;
    }

    /** Says so if every request is taken to be for the same path, though the log may well tell. */
    Optional<String> missingPath() {
        if (of(Role.PATH) >= 0 || of(Role.REQUEST) >= 0) {
            return Optional.empty();
        }
        Optional<String> likely = Format.CSV.candidates().stream()
                .filter(column -> column.role() == Role.PATH && names.has(column.name()))
                .map(column -> name(names.find(column.name())))
                .findFirst();
        boolean hasOtherColumns = columns.size() > roles.size() && format != Format.NATIVE;
        return likely.or(() -> Optional.of("NAME").filter(unused -> hasOtherColumns))
                .map(name ->
                        "no column is known to hold the path, so every request is for /; if one does, give --columns path="
                                + Words.printable(name));
    }

    String name(int column) {
        return columns.get(column);
    }

    /** The column that names clients; empty if none does. */
    String keyName() {
        int column = key >= 0 ? key : of(Role.IP);
        return column >= 0 ? Words.printable(name(column)) : "";
    }

    /** What the key can be for this log. */
    List<String> keys() {
        return Stream.concat(KEYS.stream().filter(name -> usualKey(name) >= 0), names.listed().stream())
                .distinct()
                .toList();
    }

    List<LogColumn> mapping() {
        return roles.entrySet().stream()
                .map(entry -> new LogColumn(entry.getKey(), columns.get(entry.getValue())))
                .toList();
    }
}
