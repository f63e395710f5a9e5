package dev.ratelab.testing;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes requests as each program logs them, from its own documentation and with none of the readers' code. */
public enum LogStyle {
    COMBINED("combined", ChronoUnit.SECONDS) {
        @Override
        String line(Hit hit) {
            return hit.address + " - " + hit.user + " [" + COMMON.format(hit.start) + "] \"" + hit.request() + "\" "
                    + hit.status + " 5120 \"https://shop.example/\" \"" + AGENT + "\"";
        }
    },
    NGINX_FORMAT("nginx", ChronoUnit.MILLIS) {
        @Override
        String line(Hit hit) {
            return hit.address + " " + hit.user + " " + seconds(hit.end().toEpochMilli()) + " \"" + hit.request()
                    + "\" " + hit.status + " \"" + AGENT + "\" rt=" + seconds(hit.millis);
        }
    },
    NGINX_JSON("nginx-json", ChronoUnit.MILLIS) {
        @Override
        String line(Hit hit) {
            return json("{'msec':'" + seconds(hit.end().toEpochMilli()) + "','remote_addr':'" + hit.address
                    + "','remote_user':'" + hit.user + "','request':'" + hit.request() + "','status':'" + hit.status
                    + "','request_time':'" + seconds(hit.millis) + "','http_user_agent':'" + AGENT + "'}");
        }
    },
    CADDY("caddy", ChronoUnit.MILLIS) {
        @Override
        String line(Hit hit) {
            return json("{'level':'info','ts':" + seconds(hit.end().toEpochMilli())
                    + ",'logger':'http.log.access.log0','msg':'handled request','request':{'remote_ip':'10.0.0.1',"
                    + "'remote_port':'41342','client_ip':'" + hit.address + "','proto':'HTTP/2.0','method':'"
                    + hit.method + "','host':'shop.example','uri':'" + hit.target() + "','headers':{'User-Agent':['"
                    + AGENT + "'],'Accept':['*/*']}},'bytes_read':0,'user_id':'" + hit.user + "','duration':"
                    + seconds(hit.millis) + ",'size':5120,'status':" + hit.status
                    + ",'resp_headers':{'Server':['Caddy']}}");
        }
    },
    TRAEFIK("traefik", ChronoUnit.MILLIS) {
        @Override
        String line(Hit hit) {
            return json("{'ClientAddr':'" + hit.socket() + "','ClientHost':'" + hit.address + "','ClientUsername':'"
                    + hit.user + "','DownstreamContentSize':5120,'DownstreamStatus':" + hit.status + ",'Duration':"
                    + hit.millis * 1_000_000L + ",'OriginStatus':0,'RequestHost':'shop.example','RequestMethod':'"
                    + hit.method + "','RequestPath':'" + hit.target() + "','RetryAttempts':0,'StartUTC':'" + hit.start
                    + "','entryPointName':'web','level':'info','msg':'','time':'"
                    + hit.end().truncatedTo(ChronoUnit.SECONDS) + "'}");
        }
    },
    ALB("aws-alb", ChronoUnit.MILLIS) {
        @Override
        String line(Hit hit) {
            return "https " + MICROS.format(hit.end()) + " app/shop/50dc6c495c0c9188 " + hit.address
                    + ":2817 10.0.0.1:80 0.000 0.000 0.000 " + hit.status + " " + hit.status + " 34 5120 \""
                    + hit.method + " https://shop.example:443" + hit.target() + " HTTP/1.1\" \"" + AGENT
                    + "\" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 arn:aws:elasticloadbalancing:eu-west-1:1:targetgroup/shop/1"
                    + " \"Root=1-58337281-1d84\" \"shop.example\" \"-\" 1 " + MICROS.format(hit.start)
                    + " \"forward\" \"-\" \"-\" \"10.0.0.1:80\" \"200\" \"-\" \"-\"";
        }
    },
    IIS("iis-w3c", ChronoUnit.SECONDS) {
        @Override
        String head() {
            return "#Software: Microsoft Internet Information Services 10.0\n#Version: 1.0\n#Fields: date time s-ip"
                    + " cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) sc-status time-taken\n";
        }

        @Override
        String line(Hit hit) {
            return PLAIN.format(hit.end()) + " 10.0.0.1 " + hit.method + " " + hit.path + " q=1 443 " + hit.user + " "
                    + hit.address + " " + AGENT.replace(' ', '+') + " " + hit.status + " " + hit.millis;
        }
    },
    K6_CSV("k6-csv", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "metric_name,timestamp,metric_value,check,error,method,name,proto,status,url,extra_tags\n";
        }

        @Override
        String line(Hit hit) {
            String time = "," + hit.end().toEpochMilli() + ",";
            String tags = ".000000,,," + hit.method + ",page,HTTP/1.1," + hit.status + "," + hit.url() + ",";
            return "http_reqs" + time + 1 + tags + "\nhttp_req_duration" + time + hit.millis + tags
                    + "\nhttp_req_waiting" + time + 3 + tags;
        }
    },
    K6_JSON("k6-json", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return json("{'type':'Metric','data':{'name':'http_reqs','type':'counter'},'metric':'http_reqs'}\n");
        }

        @Override
        String line(Hit hit) {
            String time = "','type':'Point','data':{'time':'" + hit.end() + "','value':";
            String tags =
                    ",'tags':{'method':'" + hit.method + "','status':'" + hit.status + "','url':'" + hit.url() + "'}}}";
            return json("{'metric':'http_reqs" + time + 1 + tags + "\n{'metric':'http_req_duration" + time + hit.millis
                    + tags + "\n{'metric':'http_req_waiting" + time + 3 + tags);
        }
    },
    JMETER("jmeter", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,URL,Latency\n";
        }

        @Override
        String line(Hit hit) {
            return hit.start.toEpochMilli() + "," + hit.millis + ",Page," + hit.status + ",OK,Users 1-1,true,5120,"
                    + hit.url() + ",3";
        }
    },
    HAR("har", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return json("{'log': {'version': '1.2', 'creator': {'name': 'test', 'version': '1'}, 'entries': [\n");
        }

        @Override
        String line(Hit hit) {
            return json("{'startedDateTime': '" + hit.start + "', 'time': " + hit.millis + ", 'request': {'method': '"
                    + hit.method + "', 'url': '" + hit.url() + "', 'headers': [{'name': 'X-Api-Key', 'value': '"
                    + hit.user + "'}]}, 'response': {'status': " + hit.status + ", 'content': {'size': 5120}}}");
        }
    },
    CSV("csv", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "time,ip,method,path,status,duration_ms\n";
        }

        @Override
        String line(Hit hit) {
            return hit.start + "," + hit.address + "," + hit.method + "," + hit.path + "," + hit.status + ","
                    + hit.millis;
        }
    };

    /** The format that {@link #NGINX_FORMAT} writes. */
    public static final String LOG_FORMAT =
            "$remote_addr $remote_user $msec \"$request\" $status \"$http_user_agent\" rt=$request_time";

    private static final String AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0";
    private static final DateTimeFormatter COMMON = utc("dd/MMM/uuuu:HH:mm:ss Z");
    private static final DateTimeFormatter MICROS = utc("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'");
    private static final DateTimeFormatter PLAIN = utc("uuuu-MM-dd HH:mm:ss");

    /** One request, as it really happened. */
    public record Hit(Instant start, int millis, String address, String user, String method, String path, int status) {
        public Instant end() {
            return start.plusMillis(millis);
        }

        private String target() {
            return path + "?q=1";
        }

        private String url() {
            return "https://shop.example" + target();
        }

        private String request() {
            return method + " " + target() + " HTTP/1.1";
        }

        private String socket() {
            return (address.contains(":") ? "[" + address + "]" : address) + ":2817";
        }
    }

    /** What {@code inspect} calls the format. */
    public final String id;

    public final ChronoUnit precision;

    LogStyle(String id, ChronoUnit precision) {
        this.id = id;
        this.precision = precision;
    }

    abstract String line(Hit hit);

    String head() {
        return "";
    }

    public Path write(Path file, Stream<Hit> hits) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(head());
            for (Iterator<Hit> each = hits.iterator(); each.hasNext(); ) {
                out.write(line(each.next()));
                out.write(this == HAR && each.hasNext() ? ",\n" : "\n");
            }
            out.write(this == HAR ? "]}}\n" : "");
        }
        return file;
    }

    /** About 100 requests a second, out of order by up to 2 s, from skewed sets of addresses and paths. */
    public static Stream<Hit> hits(long seed, int count, int clients, int paths) {
        Random random = new Random(seed);
        Instant start = Instant.parse("2026-03-01T10:00:00Z");
        return IntStream.range(0, count).mapToObj(i -> {
            int client = (int) (clients * Math.pow(random.nextDouble(), 3));
            int millis = random.nextInt(20) == 0 ? random.nextInt(2000) : random.nextInt(100);
            return new Hit(
                    start.plusMillis(10L * i + random.nextInt(10) - millis),
                    millis,
                    client % 16 == 5
                            ? "2001:db8::" + Integer.toHexString(client >> 16) + ":"
                                    + Integer.toHexString(client & 0xffff)
                            : "10." + (client >> 16) + "." + (client >> 8 & 255) + "." + (client & 255),
                    "user" + client % 7,
                    random.nextInt(5) == 0 ? "POST" : "GET",
                    "/api/items/" + (int) (paths * Math.pow(random.nextDouble(), 3)),
                    random.nextInt(20) == 0 ? 404 : 200);
        });
    }

    private static String seconds(long millis) {
        return BigDecimal.valueOf(millis, 3).toPlainString();
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private static DateTimeFormatter utc(String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.US).withZone(ZoneOffset.UTC);
    }
}
