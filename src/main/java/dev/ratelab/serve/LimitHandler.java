package dev.ratelab.serve;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.LiveRequest;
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

/** Asks the limit about each request and writes its answer. No thread waits for a request that is held. */
final class LimitHandler extends Handler.Abstract.NonBlocking {
    private static final Answer STOPPING = new Answer.Undecided("the server is stopping", false);

    private static final int MOST_HEADERS = 8;

    private record Recent(Headers.Header header, @Nullable HttpField encoded) {}

    /** By place from the end, since only a refusal begins with Retry-After. */
    private final @Nullable Recent[] recent = new Recent[MOST_HEADERS];

    private final Limit limit;
    private volatile Visitors visitors;
    private final Journal journal;
    private final ScheduledExecutorService timer;
    private final Runnable catchUp;
    private final long workNanos;
    private final Set<Exchange> held = ConcurrentHashMap.newKeySet();

    LimitHandler(
            Limit limit,
            Visitors visitors,
            ServeOptions options,
            Journal journal,
            ScheduledExecutorService timer,
            Runnable catchUp) {
        this.limit = limit;
        this.journal = journal;
        this.timer = timer;
        this.catchUp = catchUp;
        this.visitors = visitors;
        workNanos = options.workNanos();
    }

    void readWith(Visitors next) {
        visitors = next;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        LiveRequest visitor = visitors.read(request);
        if (request.getLength() > 0 || request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING)) {
            // Jetty closes a connection whose request has not been read to its end when the answer is done.
            Content.Source.consumeAll(
                    request, Callback.from(() -> decide(visitor, request, response, done), done::failed));
        } else {
            decide(visitor, request, response, done);
        }
        return true;
    }

    private void decide(LiveRequest visitor, Request request, Response response, Callback done) {
        Exchange exchange = new Exchange(response, done);
        limit.decide(visitor, exchange);
        // Nearly always this thread has just answered, and then needs no lock to know it.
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

    private final class Exchange implements Consumer<Answer> {
        private final Response response;
        private final Callback done;
        private final Thread handling = Thread.currentThread();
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
        public void accept(Answer answer) {
            journal.count(answer);
            long holdNanos = answer instanceof Answer.Passed passed ? passed.holdNanos() + workNanos : 0;
            if (holdNanos > 0) {
                timer.schedule(() -> send(answer), holdNanos, TimeUnit.NANOSECONDS);
            } else {
                send(answer);
            }
        }

        /** Until a request is held, nothing else can answer it, so its own thread needs no lock. */
        private boolean claim() {
            if (Thread.currentThread().equals(handling) && !isHeld) {
                sent = true;
                return true;
            }
            return claimHeld();
        }

        private synchronized boolean claimHeld() {
            boolean first = !sent;
            sent = true;
            if (isHeld) {
                held.remove(this);
            }
            return first;
        }

        void send(Answer answer) {
            if (!claim()) {
                return;
            }
            if (answer instanceof Answer.Passed passed) {
                send(
                        HttpStatus.OK_200,
                        passed.headers(),
                        passed.delayNanos() == 0
                                ? HttpServer.ALLOWED
                                : "{\"outcome\":\"delayed\",\"delayMs\":" + Durations.millis(passed.delayNanos())
                                        + "}\n");
            } else if (answer instanceof Answer.Refused refused) {
                send(HttpStatus.TOO_MANY_REQUESTS_429, refused.headers(), refusal(refused.waitNanos()));
            } else if (answer instanceof Answer.Undecided undecided) {
                send(
                        undecided.passes() ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503,
                        List.of(),
                        "{\"outcome\":\"undecided\",\"error\":" + HttpServer.quoted(undecided.reason()) + "}\n");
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

    /** Most headers repeat from one response to the next, and are then encoded only once. A race here only loses that. */
    private HttpField field(Headers.Header header, int place) {
        Recent last = recent[place];
        if (last == null || !last.header().equals(header)) {
            recent[place] = new Recent(header, null);
            return new HttpField(null, header.name(), header.value());
        }
        HttpField encoded = last.encoded();
        if (encoded == null) {
            encoded = new PreEncodedHttpField(header.name(), header.value());
            recent[place] = new Recent(header, encoded);
        }
        return encoded;
    }

    private static String refusal(long waitNanos) {
        if (waitNanos == Durations.NEVER) {
            return "{\"outcome\":\"rejected\",\"error\":\"the request costs more than can ever fit\"}\n";
        }
        return waitNanos == Limiter.UNKNOWN
                ? "{\"outcome\":\"rejected\",\"error\":\"too many requests\"}\n"
                : "{\"outcome\":\"rejected\",\"error\":\"too many requests\",\"retryAfterMs\":"
                        + ExactMath.mulDivUp(waitNanos, 1, Durations.MILLISECOND) + "}\n";
    }
}
