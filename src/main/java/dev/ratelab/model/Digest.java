package dev.ratelab.model;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hashes that every Java has. */
public enum Digest {
    SHA_1,
    SHA_256;

    public String hex(String text) {
        try {
            MessageDigest digest = MessageDigest.getInstance(name().replace('_', '-'));
            return HexFormat.of().formatHex(digest.digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
