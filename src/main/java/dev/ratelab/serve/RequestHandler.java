package dev.ratelab.serve;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.PreEncodedHttpField;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Has each request decided, and writes its answer. No thread waits for a request that is delayed. */
final class RequestHandler extends Handler.Abstract.NonBlocking {
    private static final ServerReply STOPPING = new ServerReply.Undecided(Message.of("serve.http.stopping"), false);

    private static final int MOST_HEADERS = 8;

    private record RecentHeader(
            Headers.Header header, @Nullable HttpField encoded) {}

    private record RecentBody(Message reason, String json) {}

    /** Indexed from the last header, because only a rejection has Retry-After in front of the others. */
    private final @Nullable RecentHeader[] recentHeaders = new RecentHeader[MOST_HEADERS];

    // Rendering a message is too slow to do for each request, so these bodies are kept.
    private final String rejectedStart = bodyStart("rejected", Message.of("serve.http.tooManyRequests"));
    private final String neverFitsStart = bodyStart("rejected", Message.of("serve.http.neverFits"));
    private volatile RecentBody lastUndecided = new RecentBody(Message.NONE, "");

    private final Decider limit;
    private volatile RequestReader reader;
    private final RequestJournal journal;
    private final ScheduledExecutorService timer;
    private final Runnable catchUp;
    private final long workNanos;
    private final Set<Exchange> held = ConcurrentHashMap.newKeySet();

    RequestHandler(
            Decider limit,
            RequestReader reader,
            ServeOptions options,
            RequestJournal journal,
            ScheduledExecutorService timer,
            Runnable catchUp) {
        this.limit = limit;
        this.journal = journal;
        this.timer = timer;
        this.catchUp = catchUp;
        this.reader = reader;
        workNanos = options.workNanos();
    }

    void readWith(RequestReader next) {
        reader = next;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        LiveRequest live = reader.read(request);
        if (request.getLength() > 0 || request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING)) {
            // Read the body first. Otherwise Jetty would close the connection after the answer.
            Content.Source.consumeAll(
                    request, Callback.from(() -> decide(live, request, response, done), done::failed));
        } else {
            decide(live, request, response, done);
        }
        return true;
    }

    private void decide(LiveRequest live, Request request, Response response, Callback done) {
        Exchange exchange = new Exchange(response, done);
        limit.decide(live, exchange);
        // Usually this same thread has already sent the answer, so the check needs no lock.
        if (!exchange.sent) {
            exchange.holdIfUnanswered(request);
        }
        if (journal.overfull()) {
            catchUp.run();
        }
    }

    /** Tells the requests that still wait that they will not be served. */
    void dismissHeld() {
        held.forEach(exchange -> exchange.send(STOPPING));
    }

    /** One request that gets exactly one response, from whichever thread is first. */
    private final class Exchange implements Consumer<ServerReply> {
        private final Response response;
        private final Callback done;

        private boolean sent;
        private boolean isHeld;

        Exchange(Response response, Callback done) {
            this.response = response;
            this.done = done;
        }

        synchronized void holdIfUnanswered(Request request) {
            if (!sent) {
                isHeld = true;
                held.add(this);
                // A wait in a queue may outlast the time for which a connection can be idle.
                request.addIdleTimeoutListener(timeout -> false);
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Jetty hears of a failed write through the callback.
        public void accept(ServerReply answer) {
            journal.count(answer);
            long holdNanos = answer instanceof ServerReply.Passed passed ? passed.holdNanos() + workNanos : 0;
            if (holdNanos > 0) {
                timer.schedule(() -> send(answer), holdNanos, TimeUnit.NANOSECONDS);
            } else {
                send(answer);
            }
        }

        /** Whether this is the first attempt to answer. */
        private synchronized boolean claim() {
            boolean first = !sent;
            sent = true;
            if (isHeld) {
                held.remove(this);
            }
            return first;
        }

        void send(ServerReply answer) {
            if (!claim()) {
                return;
            }
            if (answer instanceof ServerReply.Passed passed) {
                send(HttpStatus.OK_200, passed.headers(), admittedBody(passed.delayNanos()));
            } else if (answer instanceof ServerReply.Refused refused) {
                send(HttpStatus.TOO_MANY_REQUESTS_429, refused.headers(), rejectedBody(refused.waitNanos()));
            } else if (answer instanceof ServerReply.Undecided undecided) {
                int status = undecided.passes() ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503;
                send(status, List.of(), undecidedBody(undecided.reason()));
            }
        }

        private void send(int status, List<Headers.Header> headers, String json) {
            HttpFields.Mutable fields = response.getHeaders();
            for (int i = 0; i < headers.size(); i++) {
                fields.add(field(headers.get(i), headers.size() - 1 - i));
            }
            HttpServer.send(response, status, json, done);
        }
    }

    /**
     * Most headers repeat from one response to the next, and are then encoded only once. Threads may race here, which
     * at worst encodes a header again.
     */
    private HttpField field(Headers.Header header, int fromEnd) {
        RecentHeader last = recentHeaders[fromEnd];
        if (last == null || !last.header().equals(header)) {
            recentHeaders[fromEnd] = new RecentHeader(header, null);
            return new HttpField(null, header.name(), header.value());
        }
        HttpField encoded = last.encoded();
        if (encoded == null) {
            encoded = new PreEncodedHttpField(header.name(), header.value());
            recentHeaders[fromEnd] = new RecentHeader(header, encoded);
        }
        return encoded;
    }

    private static String admittedBody(long delayNanos) {
        return delayNanos == 0
                ? HttpServer.ALLOWED
                : "{\"outcome\":\"delayed\",\"delayMs\":" + Durations.millis(delayNanos) + "}\n";
    }

    private String rejectedBody(long waitNanos) {
        if (waitNanos == Durations.NEVER || waitNanos == Limiter.UNKNOWN) {
            return (waitNanos == Durations.NEVER ? neverFitsStart : rejectedStart) + "}\n";
        }
        return rejectedStart + ",\"retryAfterMs\":" + ExactMath.mulDivUp(waitNanos, 1, Durations.MILLISECOND) + "}\n";
    }

    private String undecidedBody(Message reason) {
        RecentBody body = lastUndecided;
        if (!body.reason().equals(reason)) {
            body = new RecentBody(reason, bodyStart("undecided", reason) + "}\n");
            lastUndecided = body;
        }
        return body.json();
    }

    private static String bodyStart(String outcome, Message error) {
        return "{\"outcome\":\"" + outcome + "\",\"error\":" + HttpServer.quoted(error.text());
    }
}
