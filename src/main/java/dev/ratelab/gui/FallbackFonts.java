package dev.ratelab.gui;

import com.sun.javafx.font.FontConfigManager;
import com.sun.javafx.font.PrismFontFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import javafx.scene.text.Font;

/**
 * On Linux, JavaFX falls back on TrueType fonts alone. Most distributions ship Chinese, Japanese and Korean as OpenType,
 * so those would be boxes. No public API reaches the list, but it is open to code on the class path.
 */
final class FallbackFonts {
    private static final List<String> FAMILIES = List.of("Noto Sans CJK ", "Source Han Sans ");

    private FallbackFonts() {}

    /** Must come before the first text is measured, because a font keeps the list that it first sees. */
    static void add() {
        if (!PrismFontFactory.isLinux) {
            return;
        }
        List<String> installed = Font.getFontNames();
        for (String family : FAMILIES) {
            String regular = family + region();
            if (installed.contains(regular)) {
                for (String generic : List.of("sans", "monospace")) {
                    append(FontConfigManager.getFontConfigFont(generic, false, false), regular);
                    append(
                            FontConfigManager.getFontConfigFont(generic, true, false),
                            installed.contains(regular + " Bold") ? regular + " Bold" : regular);
                }
            }
        }
    }

    /** Every region's font has every character, in that region's shapes. */
    private static String region() {
        Locale locale = Locale.getDefault();
        return switch (locale.getLanguage()) {
            case "ja" -> "JP";
            case "ko" -> "KR";
            default -> List.of("TW", "HK").contains(locale.getCountry()) ? "TC" : "SC";
        };
    }

    private static void append(FontConfigManager.FcCompFont list, String name) {
        // Without fontconfig there is no list.
        if (list != null && list.allFonts != null) {
            FontConfigManager.FontConfigFont entry = new FontConfigManager.FontConfigFont();
            // By name alone, so that the large file is opened only when a character needs it.
            entry.fullName = name;
            list.allFonts = Arrays.copyOf(list.allFonts, list.allFonts.length + 1);
            list.allFonts[list.allFonts.length - 1] = entry;
        }
    }
}
