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
        String line(LoggedRequest request) {
            return request.address + " - " + request.user + " [" + COMMON.format(request.start) + "] \""
                    + request.request() + "\" " + request.status + " 5120 \"https://shop.example/\" \"" + AGENT + "\"";
        }
    },
    NGINX_FORMAT("nginx", ChronoUnit.MILLIS) {
        @Override
        String line(LoggedRequest request) {
            return request.address + " " + request.user + " "
                    + seconds(request.end().toEpochMilli()) + " \"" + request.request() + "\" " + request.status + " \""
                    + AGENT + "\" rt=" + seconds(request.millis);
        }
    },
    NGINX_JSON("nginx-json", ChronoUnit.MILLIS) {
        @Override
        String line(LoggedRequest request) {
            return json("{'msec':'" + seconds(request.end().toEpochMilli()) + "','remote_addr':'" + request.address
                    + "','remote_user':'" + request.user + "','request':'" + request.request() + "','status':'"
                    + request.status
                    + "','request_time':'" + seconds(request.millis) + "','http_user_agent':'" + AGENT + "'}");
        }
    },
    CADDY("caddy", ChronoUnit.MILLIS) {
        @Override
        String line(LoggedRequest request) {
            return json("{'level':'info','ts':" + seconds(request.end().toEpochMilli())
                    + ",'logger':'http.log.access.log0','msg':'handled request','request':{'remote_ip':'10.0.0.1',"
                    + "'remote_port':'41342','client_ip':'" + request.address + "','proto':'HTTP/2.0','method':'"
                    + request.method + "','host':'shop.example','uri':'" + request.target()
                    + "','headers':{'User-Agent':['"
                    + AGENT + "'],'Accept':['*/*']}},'bytes_read':0,'user_id':'" + request.user + "','duration':"
                    + seconds(request.millis) + ",'size':5120,'status':" + request.status
                    + ",'resp_headers':{'Server':['Caddy']}}");
        }
    },
    TRAEFIK("traefik", ChronoUnit.MILLIS) {
        @Override
        String line(LoggedRequest request) {
            return json("{'ClientAddr':'" + request.socket() + "','ClientHost':'" + request.address
                    + "','ClientUsername':'"
                    + request.user + "','DownstreamContentSize':5120,'DownstreamStatus':" + request.status
                    + ",'Duration':"
                    + request.millis * 1_000_000L + ",'OriginStatus':0,'RequestHost':'shop.example','RequestMethod':'"
                    + request.method + "','RequestPath':'" + request.target() + "','RetryAttempts':0,'StartUTC':'"
                    + request.start
                    + "','entryPointName':'web','level':'info','msg':'','time':'"
                    + request.end().truncatedTo(ChronoUnit.SECONDS) + "'}");
        }
    },
    ALB("aws-alb", ChronoUnit.MILLIS) {
        @Override
        String line(LoggedRequest request) {
            return "https " + MICROS.format(request.end()) + " app/shop/50dc6c495c0c9188 " + request.address
                    + ":2817 10.0.0.1:80 0.000 0.000 0.000 " + request.status + " " + request.status + " 34 5120 \""
                    + request.method + " https://shop.example:443" + request.target() + " HTTP/1.1\" \"" + AGENT
                    + "\" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 arn:aws:elasticloadbalancing:eu-west-1:1:targetgroup/shop/1"
                    + " \"Root=1-58337281-1d84\" \"shop.example\" \"-\" 1 " + MICROS.format(request.start)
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
        String line(LoggedRequest request) {
            return PLAIN.format(request.end()) + " 10.0.0.1 " + request.method + " " + request.path + " q=1 443 "
                    + request.user + " " + request.address + " " + AGENT.replace(' ', '+') + " " + request.status + " "
                    + request.millis;
        }
    },
    K6_CSV("k6-csv", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "metric_name,timestamp,metric_value,check,error,method,name,proto,status,url,extra_tags\n";
        }

        @Override
        String line(LoggedRequest request) {
            String time = "," + request.end().toEpochMilli() + ",";
            String tags =
                    ".000000,,," + request.method + ",page,HTTP/1.1," + request.status + "," + request.url() + ",";
            return "http_reqs" + time + 1 + tags + "\nhttp_req_duration" + time + request.millis + tags
                    + "\nhttp_req_waiting" + time + 3 + tags;
        }
    },
    K6_JSON("k6-json", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return json("{'type':'Metric','data':{'name':'http_reqs','type':'counter'},'metric':'http_reqs'}\n");
        }

        @Override
        String line(LoggedRequest request) {
            String time = "','type':'Point','data':{'time':'" + request.end() + "','value':";
            String tags = ",'tags':{'method':'" + request.method + "','status':'" + request.status + "','url':'"
                    + request.url() + "'}}}";
            return json("{'metric':'http_reqs" + time + 1 + tags + "\n{'metric':'http_req_duration" + time
                    + request.millis + tags + "\n{'metric':'http_req_waiting" + time + 3 + tags);
        }
    },
    JMETER("jmeter", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,URL,Latency\n";
        }

        @Override
        String line(LoggedRequest request) {
            return request.start.toEpochMilli() + "," + request.millis + ",Page," + request.status
                    + ",OK,Users 1-1,true,5120," + request.url() + ",3";
        }
    },
    HAR("har", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return json("{'log': {'version': '1.2', 'creator': {'name': 'test', 'version': '1'}, 'entries': [\n");
        }

        @Override
        String line(LoggedRequest request) {
            return json("{'startedDateTime': '" + request.start + "', 'time': " + request.millis
                    + ", 'request': {'method': '"
                    + request.method + "', 'url': '" + request.url() + "', 'headers': [{'name': 'X-Api-Key', 'value': '"
                    + request.user + "'}]}, 'response': {'status': " + request.status
                    + ", 'content': {'size': 5120}}}");
        }
    },
    CSV("csv", ChronoUnit.MILLIS) {
        @Override
        String head() {
            return "time,ip,method,path,status,duration_ms\n";
        }

        @Override
        String line(LoggedRequest request) {
            return request.start + "," + request.address + "," + request.method + "," + request.path + ","
                    + request.status + "," + request.millis;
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
    public record LoggedRequest(
            Instant start, int millis, String address, String user, String method, String path, int status) {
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

    abstract String line(LoggedRequest request);

    String head() {
        return "";
    }

    public Path write(Path file, Stream<LoggedRequest> requests) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(head());
            for (Iterator<LoggedRequest> each = requests.iterator(); each.hasNext(); ) {
                out.write(line(each.next()));
                out.write(this == HAR && each.hasNext() ? ",\n" : "\n");
            }
            out.write(this == HAR ? "]}}\n" : "");
        }
        return file;
    }

    /** About 100 requests a second, out of order by up to 2 s, from skewed sets of addresses and paths. */
    public static Stream<LoggedRequest> requests(long seed, int count, int clients, int paths) {
        Random random = new Random(seed);
        Instant start = Instant.parse("2026-03-01T10:00:00Z");
        return IntStream.range(0, count).mapToObj(i -> {
            int client = (int) (clients * Math.pow(random.nextDouble(), 3));
            int millis = random.nextInt(20) == 0 ? random.nextInt(2000) : random.nextInt(100);
            return new LoggedRequest(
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
