package dev.ratelab.export;

/**
 * A product that a policy can be exported to. To add one, implement this in the product's package, put a template in
 * that package's resource folder, and return the target from the product's {@code targets()}.
 */
public interface Target {
    /**
     * What menus and the command line say of a target.
     *
     * @param id the word after {@code export --to}
     * @param commentMark what begins a line comment in the config, or empty if its format has no comments
     * @param recorded whether the model is checked against recordings of the real software
     */
    record About(String id, String title, String fileName, String commentMark, boolean recorded) {}

    About about();

    /**
     * Returns the text of the config. A target takes its rules from {@link ExportContext#rules}, tells the context how
     * each will decide with one of the {@code model} methods, and ends with {@link ExportContext#render}.
     *
     * @throws InputException if the product cannot express the policy
     */
    String write(ExportContext context);

    /** Whether the nodes of a cluster share one count. */
    default boolean sharesState() {
        return false;
    }

    /** Whether the user's own code passes in the client's name, so that the config needs no header to know it. */
    default boolean isGivenTheClient() {
        return false;
    }
}
