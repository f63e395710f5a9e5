package dev.ratelab.product.aspnet;

import dev.ratelab.export.Language;
import dev.ratelab.export.Literals;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Expressions on an ASP.NET Core {@code HttpContext}. */
final class CSharp extends Language {
    private static final String CLIENT = """
            // A value that looks like an address must not take that address's count.
            static string Client(HttpContext http) =>
                http.Request.Headers["%s"].ToString() is { Length: > 0 } id
                    ? System.Text.RegularExpressions.Regex.Replace(id, "%s", "key:$0")
                    : Address(http).ToString();
            """;
    private static final String TIER = """
            static string Tier(HttpContext http) =>
                http.Request.Headers["%s"].ToString() is { Length: > 0 } tier ? tier : %s;
            """;
    private static final String PEER_ADDRESS = """
            static System.Net.IPAddress Address(HttpContext http) => Unmapped(http.Connection.RemoteIpAddress);
            """;
    private static final String FORWARDED_ADDRESS = """
            // The last hop that no trusted proxy has. A caller can forge the hops before its own.
            static System.Net.IPAddress Address(HttpContext http)
            {
                var sender = Unmapped(http.Connection.RemoteIpAddress);
                var hops = http.Request.Headers["X-Forwarded-For"].ToString().Split(',');
                for (var i = hops.Length - 1; i >= 0 && Within(sender, %s); i--)
                {
                    if (!System.Net.IPEndPoint.TryParse(hops[i].Trim(), out var hop)) break;
                    sender = Unmapped(hop.Address);
                }
                return sender;
            }
            """;
    private static final Map.Entry<String, String> NETWORK = Map.entry("Network(http", """
            static string Network(HttpContext http, int ipv6Bits)
            {
                var bytes = Address(http).GetAddressBytes();
                for (var bit = ipv6Bits; bytes.Length == 16 && bit < 128; bit++) bytes[bit / 8] &= (byte)~(0x80 >> bit % 8);
                return Convert.ToHexString(bytes);
            }
            """);
    private static final List<Map.Entry<String, String>> HELPERS =
            List.of(Map.entry("LoosePath(http)", """
                    // The path as it was sent, before any rewriting, in one spelling.
                    static string LoosePath(HttpContext http)
                    {
                        var target = http.Features.Get<Microsoft.AspNetCore.Http.Features.IHttpRequestFeature>()?.RawTarget ?? "";
                        var sent = System.Text.RegularExpressions.Regex.Replace(target, @"^\\w+://[^/]*|[?#].*", "");
                        var kept = System.Text.RegularExpressions.Regex.Replace(sent, "(?i)%(2[035f]|3f|[01][0-9a-f]|7f)", "%25$1");
                        var segments = new System.Collections.Generic.List<string>();
                        foreach (var segment in Uri.UnescapeDataString(kept).Split('/', StringSplitOptions.RemoveEmptyEntries))
                        {
                            if (segment == ".." && segments.Count > 0) segments.RemoveAt(segments.Count - 1);
                            else if (segment != "." && segment != "..") segments.Add(segment);
                        }
                        return ("/" + string.Join('/', segments)).ToLowerInvariant();
                    }
                    """), Map.entry("Within(", """
                    static bool Within(System.Net.IPAddress address, params string[] ranges) =>
                        Array.Exists(ranges, range => System.Net.IPNetwork.Parse(range).Contains(address));
                    """), Map.entry("Unmapped(", """
                    static System.Net.IPAddress Unmapped(System.Net.IPAddress? address) =>
                        address is { IsIPv4MappedToIPv6: true } ? address.MapToIPv4() : address ?? System.Net.IPAddress.None;
                    """));

    CSharp() {
        super(new Parts(
                "Client(http)",
                "Tier(http)",
                "http.Request.Method.ToUpperInvariant()",
                "LoosePath(http)",
                "LoosePath(http)"));
    }

    static String withHelpers(String members, CallerIdentity identity) {
        List<Map.Entry<String, String>> helpers = new ArrayList<>(List.of(NETWORK));
        identity.clientHeader()
                .ifPresent(header ->
                        helpers.add(Map.entry("Client(http)", CLIENT.formatted(header.name(), LIKE_AN_ADDRESS))));
        identity.tierHeader()
                .ifPresent(header -> helpers.add(Map.entry(
                        "Tier(http)", TIER.formatted(header.name(), Literals.string(identity.defaultTier())))));
        helpers.add(Map.entry(
                "Address(http)",
                identity.trustedProxies().isEmpty()
                        ? PEER_ADDRESS
                        : FORWARDED_ADDRESS.formatted(strings(identity.trustedProxies()))));
        helpers.addAll(HELPERS);
        return (members + helpers(members, helpers)).indent(4).replaceAll("(?m)^ +$", "");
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
    public String equal(String value, String literal) {
        return value + " == " + literal;
    }

    @Override
    public String startsWith(String value, String literal) {
        return value + ".StartsWith(" + literal + ", StringComparison.Ordinal)";
    }

    @Override
    public String matches(String value, String regex) {
        return "System.Text.RegularExpressions.Regex.IsMatch(" + value + ", " + Literals.string("(?s)^" + regex + "\\z")
                + ")";
    }

    @Override
    public String within(List<AddressRange> ranges) {
        return "Within(Address(http), " + strings(ranges) + ")";
    }

    @Override
    public String network(long ipv6Prefix) {
        return "Network(http, " + ipv6Prefix + ")";
    }
}
