package dev.ratelab.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.chart.Palette;
import dev.ratelab.testing.Shell;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The program from its main method, in a Java of its own. */
class AppTest {
    @Test
    @Tag("slow")
    void theWindowOpensWithItsMenusAndAChart(@TempDir Path folder) throws Exception {
        Path picture = folder.resolve("window.png");
        List<String> offScreen = Stream.of("glass.platform", "monocle.platform", "headless.geometry", "prism.order")
                .map(name -> "-D" + name + "=" + System.getProperty(name))
                .toList();

        Shell shell = Shell.inNewProcess(offScreen, "--screenshot", picture);

        assertThat(shell).isEqualTo(new Shell(0, "", ""));
        BufferedImage image = javax.imageio.ImageIO.read(picture.toFile());
        assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(1600, 960);
        Set<Integer> colours = IntStream.of(
                        image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .boxed()
                .collect(Collectors.toSet());
        assertThat(colours.contains(Palette.LIGHT.rejected().getRGB()))
                .as("a rejection is drawn")
                .isTrue();
        assertThat(image.getRGB(image.getWidth() / 4, 2))
                .as("the bar of menus is there")
                .isEqualTo(Palette.LIGHT.card().getRGB());
    }
}
