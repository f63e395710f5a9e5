package dev.ratelab.model.net;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.text.Message;
import java.util.List;

/** A CIDR range, or a single address. The prefix length is counted over all 128 bits of an {@link Address}. */
public record AddressRange(Address first, int bits) {
    /** The kind of a field that holds one or more ranges. */
    public static final Kind<List<AddressRange>> LIST = new Kind.ListOf<>(
            new Kind.Text<>(Message.of("model.fields.addressesOrCidrRangesSyntax"), AddressRange::parse));

    public static boolean anyContains(List<AddressRange> ranges, Address address) {
        return !ranges.isEmpty() && ranges.stream().anyMatch(range -> range.contains(address));
    }

    public static AddressRange parse(String text) {
        String[] parts = text.strip().split("/", 2);
        Address address = Address.parse(parts[0])
                .orElseThrow(() -> InputException.of("model.values.notAddress", Words.quote(text)));
        int width = parts[0].contains(":") ? 128 : 32;
        boolean valid = parts.length == 1 || (parts[1].matches("\\d{1,3}") && Integer.parseInt(parts[1]) <= width);
        InputException.check(valid, "model.values.badPrefix", Words.quote(text), width);
        int bits = parts.length == 1 ? 128 : 128 - width + Integer.parseInt(parts[1]);
        return new AddressRange(address.prefix(bits), bits);
    }

    public boolean contains(Address address) {
        return address.prefix(bits).equals(first);
    }

    public boolean contains(AddressRange inner) {
        return bits <= inner.bits && contains(inner.first);
    }

    public Address last() {
        Address mask = new Address(-1, -1).prefix(bits);
        return new Address(first.high() | ~mask.high(), first.low() | ~mask.low());
    }

    /** The nth address, starting over when the range runs out. */
    public Address nth(int n) {
        return new Address(first.high(), first.low() + (128 - bits >= 31 ? n : n % (1 << (128 - bits))));
    }

    /** Always writes the prefix length, even for a single address. */
    public String cidr() {
        return first + "/" + (first.isV4() ? bits - 96 : bits);
    }

    @Override
    public String toString() {
        return bits == 128 ? first.toString() : cidr();
    }
}
