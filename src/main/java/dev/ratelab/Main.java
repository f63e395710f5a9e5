package dev.ratelab;

import dev.ratelab.cli.Cli;
import dev.ratelab.format.Json;
import dev.ratelab.gui.App;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** Joins the two front ends, which do not know each other. */
public final class Main {
    private Main() {}

    /** Loads the scenario reader on another core while the command line is being parsed. */
    private static final class Rehearsal extends Thread {
        Rehearsal() {
            setDaemon(true);
        }

        @Override
        public void run() {
            Json.parse(new byte[] {'{', '}'});
        }
    }

    public static void main(String[] args) {
        // Charts are drawn off screen, so AWT never needs a display.
        System.setProperty("java.awt.headless", "true");
        new Rehearsal().start();
        PrintWriter out = new PrintWriter(new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8)));
        PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, StandardCharsets.UTF_8), true);
        // A lambda and not a method reference, so that only opening the window loads JavaFX.
        System.exit(Cli.run((file, screenshot, dark) -> App.open(file, screenshot, dark), out, err, args));
    }
}
