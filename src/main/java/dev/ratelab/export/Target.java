package dev.ratelab.export;

/** Something that a policy can be exported to. A new one is a file that implements this, and a line in {@link Exports}. */
public interface Target {
    /**
     * What menus and the command line say of a target.
     *
     * @param comment what begins a comment in the config, or empty if it has none
     * @param recorded whether its rule was recorded from the real software, and not only read
     */
    record About(String id, String title, String fileName, String comment, boolean recorded) {}

    About about();

    /** Returns the config, and tells the draft how that config will decide. Throws what {@link Draft#cannot} makes. */
    String write(Draft draft);

    /** Whether the nodes of a cluster count together. */
    default boolean sharesState() {
        return false;
    }

    /** Whether the user's own code hands over the client, so that the config reads a client even where that is an address. */
    default boolean isGivenTheClient() {
        return false;
    }
}
