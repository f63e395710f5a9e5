import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Turns the build in target into an application with its own Java runtime. The package scripts build, and then run this.
 *
 * <p>All the jars become one module of that runtime. Java 17 drops an archive of a class path once its folder has moved,
 * but keeps the runtime's own, and the archive halves the start-up time.
 */
public final class Package {
    private static final Path JAR = Path.of("target", "ratelab.jar");
    private static final Path WORK = Path.of("target", "app-work");
    private static final String MODULE = "dev.ratelab";
    private static final Path MERGED = WORK.resolve("modules").resolve(MODULE);
    private static final Path RUNTIME = WORK.resolve("runtime");
    private static final Path APP = Path.of("target", "app");
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String SYSTEM = System.getProperty("os.name");

    /** What jdeps finds in the jars, and then what is only looked up by name: encodings, locales and TLS curves. */
    private static final String MODULES = "java.desktop,java.logging,java.management,java.naming,java.prefs,"
            + "java.scripting,java.sql,jdk.jfr,jdk.unsupported,jdk.unsupported.desktop,"
            + "jdk.charsets,jdk.localedata" + (Runtime.version().feature() < 22 ? ",jdk.crypto.ec" : "");

    /** The window's classes that go into the archive, beside those that one command loads. */
    private static final String WINDOW_CLASSES = "(dev/ratelab|javafx|com/sun|org/jfree/(fx|chart/fx))/.*\\.class";

    private Package() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        delete(APP);
        delete(WORK);
        Attributes manifest;
        try (JarFile jar = new JarFile(JAR.toFile())) {
            manifest = jar.getManifest().getMainAttributes();
        }
        // The manifest and not the folder, which may still hold the libraries of earlier builds.
        merge(Stream.of((JAR.getFileName() + " " + manifest.getValue("Class-Path")).split(" "))
                .map(JAR::resolveSibling)
                .toList());
        String main = MODULE + "/" + manifest.getValue("Main-Class");
        run(JDK, "jlink", "--module-path", MERGED, "--add-modules", MODULE, "--strip-java-debug-attributes",
                "--no-header-files", "--no-man-pages", "--output", RUNTIME);
        archive(main);
        List<Object> options = new ArrayList<>(List.of("--type", "app-image", "--name", "RateLab", "--dest", APP));
        options.addAll(List.of("--module", main, "--runtime-image", RUNTIME));
        javaOptions().forEach(option -> options.addAll(List.of("--java-options", option)));
        options.addAll(forThisSystem(manifest.getValue("Implementation-Version").replaceFirst("-.*", "")));
        run(JDK, "jpackage", options.toArray());
        if (SYSTEM.equals("Linux")) {
            replaceLauncher(main);
        }
        delete(WORK);
        System.out.println("Built " + APP.toAbsolutePath());
    }

    /** Unpacks the jars into one open module, which uses and provides every service that they do. */
    private static void merge(List<Path> jars) throws IOException, InterruptedException {
        Set<String> clauses = new TreeSet<>();
        Map<String, List<String>> providers = new TreeMap<>();
        Stream.of(MODULES.split(",")).forEach(module -> clauses.add("requires " + module));
        for (Path jar : jars) {
            unpack(jar);
            ModuleDescriptor module = ModuleFinder.of(jar).findAll().iterator().next().descriptor();
            module.uses().forEach(service -> clauses.add("uses " + service));
            module.provides().forEach(each -> providers
                    .computeIfAbsent(each.service(), service -> new ArrayList<>())
                    .addAll(each.providers()));
        }
        // A jar that is not a module, such as RateLab's own, does not say which services it uses.
        providers.keySet().forEach(service -> clauses.add("uses " + service));
        providers.forEach((service, all) -> clauses.add("provides " + service + " with " + String.join(", ", all)));
        Path source = Files.writeString(
                WORK.resolve("module-info.java"),
                "open module " + MODULE + " { " + String.join(";\n", clauses).replace('$', '.') + "; }");
        run(JDK, "javac", "-nowarn", "-d", MERGED, source);
    }

    private static void unpack(Path path) throws IOException {
        try (JarFile jar = new JarFile(path.toFile(), false, JarFile.OPEN_READ, Runtime.version())) {
            for (JarEntry entry : jar.versionedStream().toList()) {
                String name = entry.getName();
                if (entry.isDirectory() || name.equals("module-info.class")) {
                    continue;
                }
                // Manifests, services and licences have the same names in many jars.
                boolean ownFolder = name.matches("META-INF/(services/)?[^/]+") || Files.exists(MERGED.resolve(name));
                Path file = MERGED.resolve(ownFolder ? "META-INF/" + path.getFileName() + "/" + name : name);
                Files.createDirectories(file.getParent());
                try (InputStream in = jar.getInputStream(entry)) {
                    Files.copy(in, file);
                }
            }
        }
    }

    private static List<String> javaOptions() throws IOException {
        return Stream.concat(
                        Files.readAllLines(Path.of("scripts", "java.options")).stream().filter(line -> line.startsWith("-")),
                        Stream.of("--enable-native-access=" + MODULE))
                .toList();
    }

    /** Archives the classes of one command and of the window. The window's are listed, so that no display is needed. */
    private static void archive(String main) throws IOException, InterruptedException {
        Path classes = WORK.resolve("classes.txt");
        Process command = tool(RUNTIME, "java", "-XX:DumpLoadedClassList=" + classes, "-m", main,
                        "run", "access-log", "--add", "1/s", "--report", WORK.resolve("report.html"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (command.waitFor() != 0) {
            fail("the linked application cannot run a preset");
        }
        try (Stream<Path> files = Files.walk(MERGED)) {
            List<String> names = files.map(file -> MERGED.relativize(file).toString().replace('\\', '/'))
                    .filter(name -> name.matches(WINDOW_CLASSES))
                    .map(name -> name.replaceFirst("\\.class$", ""))
                    .toList();
            Files.write(classes, names, StandardOpenOption.APPEND);
        }
        run(RUNTIME, "java", "-Xshare:dump", "-Xlog:disable", "-XX:SharedClassListFile=" + classes, "--add-modules", MODULE);
    }

    private static void replaceLauncher(String main) throws IOException {
        Path home = APP.resolve("RateLab");
        Files.copy(Path.of("scripts", "app-launcher"), home.resolve("bin/RateLab"), StandardCopyOption.REPLACE_EXISTING);
        Files.writeString(home.resolve("lib/java.options"), String.join("\n", javaOptions()) + "\n-m " + main + "\n");
    }

    private static List<Object> forThisSystem(String version) throws IOException {
        if (SYSTEM.startsWith("Windows")) {
            // A program either has a console or opens without one, so the command line is a second program.
            Path console = Files.writeString(WORK.resolve("console.properties"), "win-console=true\n");
            return List.of(
                    "--app-version", version,
                    "--icon", "scripts/icons/RateLab.ico",
                    "--add-launcher", "ratelab-cli=" + console);
        }
        if (SYSTEM.startsWith("Mac")) {
            // A bundle's version cannot begin with 0. This changes only what the Finder shows.
            return List.of(
                    "--app-version", version.startsWith("0") ? "1" : version,
                    "--icon", "scripts/icons/RateLab.icns",
                    "--mac-package-identifier", "dev.ratelab");
        }
        return List.of("--app-version", version, "--icon", "src/main/resources/dev/ratelab/gui/icon.png");
    }

    private static ProcessBuilder tool(Path home, String name, Object... args) {
        return new ProcessBuilder(Stream.concat(Stream.of(home.resolve("bin").resolve(name)), Stream.of(args))
                        .map(String::valueOf)
                        .toList())
                .inheritIO();
    }

    private static void run(Path home, String tool, Object... args) throws IOException, InterruptedException {
        if (tool(home, tool, args).start().waitFor() != 0) {
            fail(tool + " failed");
        }
    }

    private static void fail(String reason) {
        System.err.println("package: " + reason);
        System.exit(2);
    }

    private static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    // Windows keeps a file that is marked read-only, as launchers and class archives are.
                    file.toFile().setWritable(true);
                    Files.delete(file);
                }
            }
        }
    }
}
