import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Turns the build in target into an application with its own Java runtime. The package scripts build, and then run this. */
public final class Package {
    private static final Path JAR = Path.of("target", "ratelab.jar");
    private static final Path WORK = Path.of("target", "app-work");
    private static final Path INPUT = WORK.resolve("input");
    private static final Path RUNTIME = WORK.resolve("runtime");
    private static final Path APP = Path.of("target", "app");
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String SYSTEM = System.getProperty("os.name");

    /** What jdeps finds in the jars, and then what is only looked up by name: encodings, locales and TLS curves. */
    private static final String MODULES = "java.desktop,java.logging,java.management,java.naming,java.prefs,"
            + "java.scripting,java.sql,jdk.jfr,jdk.unsupported,jdk.unsupported.desktop,"
            + "jdk.charsets,jdk.localedata" + (Runtime.version().feature() < 22 ? ",jdk.crypto.ec" : "");

    private static final List<String> JAVA_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-Xlog:disable",
            "-XX:-UsePerfData");

    private Package() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        delete(APP);
        delete(WORK);
        Attributes manifest;
        try (JarFile jar = new JarFile(JAR.toFile())) {
            manifest = jar.getManifest().getMainAttributes();
        }
        // The manifest and not the folder, which may still hold the libraries of earlier builds.
        for (String jar : (JAR.getFileName() + " " + manifest.getValue("Class-Path")).split(" ")) {
            Files.createDirectories(INPUT.resolve(jar).getParent());
            Files.copy(JAR.resolveSibling(jar), INPUT.resolve(jar));
        }
        link();
        List<Object> options = new ArrayList<>(List.of("--type", "app-image", "--name", "RateLab", "--dest", APP));
        options.addAll(List.of("--input", INPUT, "--main-jar", JAR.getFileName(), "--runtime-image", RUNTIME));
        JAVA_OPTIONS.forEach(option -> options.addAll(List.of("--java-options", option)));
        options.addAll(forThisSystem(manifest.getValue("Implementation-Version").replaceFirst("-.*", "")));
        run(JDK, "jpackage", options.toArray());
        delete(WORK);
        System.out.println("Built " + APP.toAbsolutePath());
    }

    /** Makes the runtime, with an archive of its common classes so that it starts sooner. */
    private static void link() throws IOException, InterruptedException {
        run(JDK, "jlink", "--add-modules", MODULES, "--strip-java-debug-attributes", "--no-header-files",
                "--no-man-pages", "--output", RUNTIME);
        run(RUNTIME, "java", "-Xshare:dump", "-Xlog:disable");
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

    private static void run(Path home, String tool, Object... args) throws IOException, InterruptedException {
        List<String> command = Stream.concat(Stream.of(home.resolve("bin").resolve(tool)), Stream.of(args))
                .map(String::valueOf)
                .toList();
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
            System.err.println("package: " + tool + " failed");
            System.exit(2);
        }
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
