package dev.ratelab.format.export;

import dev.ratelab.format.config.Identity;
import dev.ratelab.limiter.AspNet;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import java.util.List;
import java.util.Map;

/** Expressions on an ASP.NET Core {@code HttpContext}. */
final class CSharp extends Language {
    private static final List<Map.Entry<String, String>> HELPERS = List.of(
            Map.entry("Client(http)", """
                    static string Client(HttpContext http) =>
                        http.Request.Headers["%s"].ToString() is { Length: > 0 } id ? id : Address(http).ToString();
                    """.formatted(Identity.CLIENT_HEADER)),
            Map.entry("Tier(http)", """
                    static string Tier(HttpContext http) => http.Request.Headers["%s"].ToString();
                    """.formatted(Identity.TIER_HEADER)),
            Map.entry("LoosePath(http)", """
                    static string LoosePath(HttpContext http) =>
                        http.Request.Path.Value?.TrimEnd('/').ToLowerInvariant() is { Length: > 0 } path ? path : "/";
                    """),
            Map.entry("Within(http", """
                    static bool Within(HttpContext http, params string[] ranges) =>
                        Array.Exists(ranges, range => System.Net.IPNetwork.Parse(range).Contains(Address(http)));
                    """),
            Map.entry("Network(http", """
                    static string Network(HttpContext http, int ipv6Bits)
                    {
                        var bytes = Address(http).GetAddressBytes();
                        for (var bit = ipv6Bits; bytes.Length == 16 && bit < 128; bit++) bytes[bit / 8] &= (byte)~(0x80 >> bit % 8);
                        return Convert.ToHexString(bytes);
                    }
                    """),
            Map.entry("Address(http)", """
                    static System.Net.IPAddress Address(HttpContext http)
                    {
                        var address = http.Connection.RemoteIpAddress ?? System.Net.IPAddress.None;
                        return address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : address;
                    }
                    """));

    CSharp() {
        super(new Parts(
                "Client(http)",
                "Tier(http)",
                "http.Request.Method.ToUpperInvariant()",
                "LoosePath(http)",
                "LoosePath(http)"));
    }

    static String withHelpers(String members) {
        return (members + helpers(members, HELPERS)).indent(4).replaceAll("(?m)^ +$", "");
    }

    static String timeSpan(long nanos) {
        if (nanos % Durations.SECOND == 0) {
            return "TimeSpan.FromSeconds(" + nanos / Durations.SECOND + ")";
        }
        return nanos % Durations.MILLISECOND == 0
                ? "TimeSpan.FromMilliseconds(" + nanos / Durations.MILLISECOND + ")"
                : "TimeSpan.FromTicks(" + nanos / AspNet.TICK_NANOS + ")";
    }

    @Override
    String equal(String value, String literal) {
        return value + " == " + literal;
    }

    @Override
    String startsWith(String value, String literal) {
        return value + ".StartsWith(" + literal + ", StringComparison.Ordinal)";
    }

    @Override
    String matches(String value, String regex) {
        return "System.Text.RegularExpressions.Regex.IsMatch(" + value + ", " + Literals.string("(?s)^" + regex + "\\z")
                + ")";
    }

    @Override
    String within(List<AddressRange> ranges) {
        return "Within(http, " + strings(ranges) + ")";
    }

    @Override
    String network(long ipv6Prefix) {
        return "Network(http, " + ipv6Prefix + ")";
    }
}
