package dev.ratelab.log.format;

import dev.ratelab.log.records.Records;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of a file's columns plays each role. It follows from the format and from the user's options. */
public final class ColumnLayout {
    static final List<String> KEYS = List.of("address", "user", "forwarded");

    /** A second column for a role. It is used in the records that have no value in the first. */
    public record Substitute(int column, int substitute) {}

    public final LogFormat format;
    public final ColumnNames names;

    /** The column that names the client. In a record where it is empty, the address does. */
    public final int key;

    /** Whether the key is a list of forwarded addresses. It then stands for the address too. */
    public final boolean keyIsForwarded;

    /** The column of the connection's own peer, if the address may have come from a forwarding header. */
    public final int peer;

    /** The columns whose sum is the duration. */
    public final int[] durations;

    /** The power of ten that turns a duration into nanoseconds. */
    public final int durationPower;

    /** Whether the logged time is when the response ended. */
    public final boolean endTimes;

    public final List<Substitute> substitutes = new ArrayList<>();

    private final List<String> columns;
    private final Map<Role, Integer> roles = new EnumMap<>(Role.class);

    public ColumnLayout(LogFormat format, List<String> columns, Settings options) {
        this.format = format;
        this.columns = columns;
        names = new ColumnNames(columns);
        for (LogColumn given : LogOptions.columns(options)) {
            int column = InputException.within(LogOptions.COLUMNS.name(), () -> names.require(given.name()));
            roles.put(given.role(), column);
        }
        addRolesOfFormat(Set.copyOf(roles.keySet()));
        if (Collections.disjoint(roles.keySet(), Role.TIMES)) {
            InputException.check(format != LogFormat.NGINX, "log.format.noTimeVariable");
            Message listed = columns.isEmpty() ? Message.of("log.format.noColumns") : Message.list(names.listed());
            throw InputException.of("log.format.noTimeColumn", listed, LogFormat.KNOWN);
        }
        key = options.find(LogOptions.KEY)
                .map(name -> InputException.within(LogOptions.KEY.name(), () -> findKey(name.strip())))
                .orElse(has(Role.CLIENT) || has(Role.IP) ? of(Role.CLIENT) : of(Role.FORWARDED));
        keyIsForwarded =
                key >= 0 && (key == of(Role.FORWARDED) || LogKey.of(options).kind() == LogKey.Kind.FORWARDED);
        int remote = format == LogFormat.CADDY ? names.find("request.remote_ip") : Records.NO_COLUMN;
        peer = remote == of(Role.IP) ? Records.NO_COLUMN : remote;
        Optional<Role> duration = Role.DURATIONS.stream().filter(this::has).findFirst();
        durationPower = 3 * duration.map(Role.DURATIONS::indexOf).orElse(0);
        // A balancer logs three steps in neighbouring columns: the request, the target and the response.
        durations = format.isBalancer() && of(Role.DURATION_S) == names.find("target_processing_time")
                ? new int[] {of(Role.DURATION_S) - 1, of(Role.DURATION_S), of(Role.DURATION_S) + 1}
                : duration.stream().mapToInt(this::of).toArray();
        // nginx writes its line when the response ends, whatever the time's column is called.
        boolean nginx = durations.length == 1 && columns.get(durations[0]).equalsIgnoreCase("request_time");
        endTimes = realTimes() && (has(Role.END) || nginx);
        for (int column : wanted().sorted().toArray()) {
            boolean unique = format == LogFormat.NGINX || Collections.frequency(columns, name(column)) == 1;
            InputException.check(unique, "log.format.repeatedColumn", Words.quote(name(column)));
        }
    }

    private void addRolesOfFormat(Set<Role> given) {
        for (LogColumn candidate : format.candidates()) {
            Role role = candidate.role();
            int column = names.find(candidate.name());
            boolean replacedByUser = (Role.TIMES.contains(role) && !Collections.disjoint(given, Role.TIMES))
                    || (Role.DURATIONS.contains(role) && !Collections.disjoint(given, Role.DURATIONS));
            String name = candidate.name();
            // API Gateway's requestTime is a date, and must not be taken for nginx's request_time, which is a duration.
            boolean onlyLooksAlike =
                    name.equals("request_time") && column >= 0 && !name(column).contains("_");
            if (column >= 0 && !replacedByUser && !onlyLooksAlike && !roles.containsValue(column)) {
                Integer first = roles.putIfAbsent(role, column);
                if (first != null && format.isFreeForm() && !given.contains(role) && !name.equals("date")) {
                    substitutes.add(new Substitute(first, column));
                }
            }
        }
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
            throw InputException.of("log.format.noKeyColumn", name, Message.list(names.listed()));
        }
        return usual >= 0 ? usual : names.require(name);
    }

    /** The role's column, or {@link Records#NO_COLUMN}. */
    public int of(Role role) {
        return roles.getOrDefault(role, Records.NO_COLUMN);
    }

    public boolean has(Role role) {
        return roles.containsKey(role);
    }

    /** Whether times are dates, and not offsets from the scenario's start. */
    public boolean realTimes() {
        return !has(Role.OFFSET_MS);
    }

    /** The columns that a request is made from. */
    public IntStream wanted() {
        Set<Integer> wanted = new HashSet<>(List.of(key, peer));
        roles.keySet().stream().filter(Role::isAlwaysRead).map(this::of).forEach(wanted::add);
        IntStream.of(durations).forEach(wanted::add);
        substitutes.stream().filter(pair -> wanted.contains(pair.column)).forEach(pair -> wanted.add(pair.substitute));
        return wanted.stream().mapToInt(column -> column).filter(column -> column >= 0);
    }

    /** A note for a log that has no column for the path, but has an unused column that might hold it. */
    public Optional<Message> missingPathNote() {
        if (has(Role.PATH) || has(Role.REQUEST)) {
            return Optional.empty();
        }
        boolean hasUnusedColumns = columns.size() > roles.size() && format != LogFormat.NATIVE;
        Stream<String> usual =
                LogFormat.CSV.candidateNames(Role.PATH::equals).stream().filter(names::has);
        String column = usual.map(names::find).map(this::name).findFirst().orElse(hasUnusedColumns ? "NAME" : null);
        return Optional.ofNullable(column).map(name -> Message.of("log.notes.noPathColumn", Words.printable(name)));
    }

    public String name(int column) {
        return columns.get(column);
    }

    /** The name of the column that names clients; empty if none does. */
    public String keyName() {
        int column = key >= 0 ? key : of(Role.IP);
        return column >= 0 ? Words.printable(name(column)) : "";
    }

    /** What the option {@code key} can be for this log. */
    public List<String> possibleKeys() {
        Stream<String> usual = KEYS.stream().filter(name -> usualKey(name) >= 0);
        return Stream.concat(usual, names.listed().stream()).distinct().toList();
    }

    public List<LogColumn> mapping() {
        return roles.keySet().stream()
                .map(role -> new LogColumn(role, name(of(role))))
                .toList();
    }
}
