package dev.ratelab.log;

import dev.ratelab.traffic.replay.LogColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A kind of log, and which of its columns play which role. Of several names for a role, the first that is there wins. */
enum Format {
    NATIVE("csv", "RateLab CSV", Names.NATIVE),
    CSV("csv", "CSV", Names.USUAL),
    JSON("json", "JSON", Names.USUAL),
    COMBINED("combined", "Apache or nginx access log", Names.USUAL),
    NGINX("nginx", "nginx log_format", Names.USUAL),
    NGINX_JSON("nginx-json", "nginx JSON", Names.USUAL),
    CADDY(
            "caddy",
            "Caddy JSON",
            "end=ts|timestamp|time ip=request.client_ip|request.remote_ip|request.remote_addr user=user_id method=request.method"
                    + " forwarded=request.headers.X-Forwarded-For path=request.uri status=status duration_s=duration"),
    TRAEFIK(
            "traefik",
            "Traefik JSON",
            "time=StartUTC|StartLocal|time ip=ClientHost|ClientAddr user=ClientUsername method=RequestMethod"
                    + " forwarded=request_X-Forwarded-For path=RequestPath status=DownstreamStatus duration_ns=Duration"),
    ALB(
            "aws-alb",
            "AWS Application Load Balancer",
            "end=time time=request_creation_time ip=client request=request status=elb_status_code"
                    + " duration_s=target_processing_time"),
    ELB(
            "aws-elb",
            "AWS Classic Load Balancer",
            "time=time ip=client request=request status=elb_status_code duration_s=target_processing_time"),
    IIS("iis-w3c", "IIS W3C", Names.W3C + " duration_ms=time-taken"),
    /** Outside IIS, the W3C format gives the time taken in seconds. */
    W3C("w3c", "W3C extended", Names.W3C + " duration_s=time-taken"),
    K6_CSV("k6-csv", "k6 CSV", "end=timestamp method=method path=url|name status=status"),
    K6_JSON(
            "k6-json",
            "k6 JSON",
            "end=data.time method=data.tags.method path=data.tags.url|data.tags.name status=data.tags.status"),
    JMETER(
            "jmeter",
            "JMeter CSV",
            "time=timeStamp user=threadName path=URL|label status=responseCode duration_ms=elapsed"),
    HAR(
            "har",
            "HAR",
            "time=startedDateTime method=request.method path=request.url status=response.status duration_ms=time");

    static final String KNOWN = "Apache or nginx common or combined; JSON lines from nginx, Caddy or Traefik; AWS ALB;"
            + " IIS W3C; k6; JMeter CSV; HAR; or CSV or JSON lines with a time column";

    private static final class Names {
        static final String SENDERS = " user=remote_user|user|username|user_id"
                + " forwarded=http_x_forwarded_for|x_forwarded_for|forwarded_for|forwarded|xff|http_x_real_ip"
                + "|http_cf_connecting_ip";
        static final String OWN = " client=client tier=tier cost=cost duration_ms=duration_ms date=date";
        static final String NATIVE =
                "offset_ms=offset_ms time=time|timestamp ip=ip method=method path=path status=status" + OWN + SENDERS;
        static final String USUAL = "offset_ms=offset_ms"
                + " time=msec|timestamp|time_iso8601|time|time_local|ts|datetime|start_time|created_at"
                + "|EdgeStartTimestamp|requestTimeEpoch|date"
                + " ip=ip|remote_addr|client_ip|remote_ip|ip_address|source_ip|client_addr|remote_address"
                + "|httpRequest.remoteIp|client.address|network.client.ip|http.client_ip"
                + " request=request method=method|request_method|http_method|ClientRequestMethod|httpRequest.requestMethod|request.method|http.request.method|verb"
                + " path=path|request_uri|uri|url|request_path|url.path|ClientRequestURI|httpRequest.requestUrl"
                + "|url.original|url.full|http.url|http.target|http.path|http.url_details.path|request.url|uri_path|ClientRequestPath|endpoint"
                + " status=status|status_code|response_code|http_status|EdgeResponseStatus|httpRequest.status|http.status_code|http.response.status_code|response.status"
                + " duration_s=request_time duration_ns=event.duration" + OWN + SENDERS;
        static final String W3C = "date=date end=time ip=c-ip user=cs-username method=cs-method"
                + " forwarded=X-Forwarded-For|cs(X-Forwarded-For) path=cs-uri-stem|cs-uri status=sc-status";
    }

    final String id;
    final String title;
    private final String roles;

    Format(String id, String title, String roles) {
        this.id = id;
        this.title = title;
        this.roles = roles;
    }

    /** Each role's possible columns, the preferred first. */
    List<LogColumn> candidates() {
        List<LogColumn> candidates = new ArrayList<>();
        for (String entry : roles.split(" ", -1)) {
            int equals = entry.indexOf('=');
            LogColumn.Role role =
                    LogColumn.Role.valueOf(entry.substring(0, equals).toUpperCase(Locale.ROOT));
            for (String name : entry.substring(equals + 1).split("\\|", -1)) {
                candidates.add(new LogColumn(role, name));
            }
        }
        return candidates;
    }

    /** Whether each record has fields of its own, so that two records may name one thing differently. */
    boolean isFreeForm() {
        return this == JSON || this == NGINX_JSON;
    }

    boolean isK6() {
        return this == K6_CSV || this == K6_JSON;
    }

    boolean isBalancer() {
        return this == ALB || this == ELB;
    }

    /** Whether a client wrote the log, so that every request comes from one machine. */
    boolean isClientSide() {
        return isK6() || this == JMETER || this == HAR;
    }
}
