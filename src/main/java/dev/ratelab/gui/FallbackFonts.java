package dev.ratelab.gui;

import com.sun.javafx.font.FontConfigManager;
import com.sun.javafx.font.FontResource;
import com.sun.javafx.font.PrismFontFactory;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * On Linux, JavaFX falls back on TrueType fonts alone. Most distributions ship Chinese, Japanese and Korean as OpenType,
 * so those would be boxes. No public API reaches the list, but it is open to code on the class path.
 */
final class FallbackFonts {
    private static final List<String> FAMILIES = List.of("Noto Sans CJK ", "Source Han Sans ");
    private static boolean added;

    private FallbackFonts() {}

    /** Must come before the first text is measured, because a font keeps the list that it first sees. */
    static void add() {
        if (added || !PrismFontFactory.isLinux) {
            return;
        }
        added = true;
        for (boolean bold : List.of(false, true)) {
            installed(bold ? " Bold" : "")
                    .or(() -> installed(""))
                    .ifPresent(font -> Stream.of("sans", "monospace")
                            .map(family -> FontConfigManager.getFontConfigFont(family, bold, false))
                            .forEach(list -> append(list, font)));
        }
    }

    private static Optional<FontResource> installed(String style) {
        return FAMILIES.stream()
                .map(family ->
                        PrismFontFactory.getFontFactory().getFontResource(family + region() + style, null, false))
                .filter(Objects::nonNull)
                .findFirst();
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

    private static void append(FontConfigManager.FcCompFont list, FontResource font) {
        // Without fontconfig there is no list.
        if (list != null && list.allFonts != null) {
            FontConfigManager.FontConfigFont entry = new FontConfigManager.FontConfigFont();
            entry.fullName = font.getFullName();
            entry.fontFile = font.getFileName();
            list.allFonts = Stream.concat(Stream.of(list.allFonts), Stream.of(entry))
                    .toArray(FontConfigManager.FontConfigFont[]::new);
        }
    }
}
