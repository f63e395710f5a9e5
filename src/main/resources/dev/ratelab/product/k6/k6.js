// The traffic of @title@ as a k6 test, exported from RateLab. The prediction is for @policy@.
//
//   ratelab serve SCENARIO --policy NAME --trust-proxy 127.0.0.1
//   k6 run --no-usage-report load-test.js
//
// Start each run on a new server. -e URL=http://127.0.0.1:9000 aims it at another.
// Trusting the proxy lets each client keep its own address, which rules keyed by ip need.
@notes@
import http from 'k6/http';
import exec from 'k6/execution';
import { sleep } from 'k6';
import { SharedArray } from 'k6/data';
import { Counter, Trend } from 'k6/metrics';

const BASE = (__ENV.URL || @url@).replace(/\/+$/, '');
const PREDICTED = { allowed: @allowed@, delayed: @delayed@, rejected: @rejected@, other: 0 };

// The run starts where the clock stands in this window as it did at the scenario's time zero.
const WINDOW_MS = @window@;
const ZERO_MS = @zero@;

const callers = new SharedArray('callers', listCallers);
const calls = new SharedArray('calls', listCalls);
const timetable = new SharedArray('timetable', () => listRequests().split('\n').map((row) => row.split(' ').map(Number)));
const observed = Object.fromEntries(Object.keys(PREDICTED).map((outcome) => [outcome, new Counter(outcome)]));
const lateness = new Trend('lateness', true);

export const options = {
  scenarios: {
    traffic: { executor: 'shared-iterations', vus: @users@, iterations: timetable.length, maxDuration: '@seconds@s' },
  },
  maxRedirects: 0,
  summaryTrendStats: ['med', 'p(99)'],
};

http.setResponseCallback(http.expectedStatuses(200, 429));

export function setup() {
  return { startMs: ZERO_MS + Math.ceil((Date.now() + 1000 - ZERO_MS) / WINDOW_MS) * WINDOW_MS };
}

// Each free user takes the next request, and sleeps until that is due.
export default function ({ startMs }) {
  const [offsetMs, caller, call, cost] = timetable[exec.scenario.iterationInTest];
  const [client, address, tier] = callers[caller];
  const [method, path] = calls[call];
  sleep(Math.max(0, startMs + offsetMs - Date.now()) / 1000);
  lateness.add(Math.max(0, Date.now() - startMs - offsetMs));
  const response = http.request(method, BASE + path, null, {
    headers: { @clientHeader@'X-Forwarded-For': address, '@tierHeader@': tier, 'X-Cost': String(cost) },
    tags: { name: 'request' },
    timeout: '@timeout@s',
  });
  const passed = String(response.body).includes('"outcome":"delayed"') ? 'delayed' : 'allowed';
  observed[response.status === 200 ? passed : response.status === 429 ? 'rejected' : 'other'].add(1);
}

export function handleSummary({ metrics }) {
  const row = (name, ...cells) => name.padEnd(10) + cells.map((cell) => String(cell).padStart(11)).join('') + '\n';
  const rows = Object.keys(PREDICTED).map((name) => row(name, PREDICTED[name], metrics[name] ? metrics[name].values.count : 0));
  const late = metrics.lateness ? metrics.lateness.values : { med: 0, 'p(99)': 0 };
  const footer = `Requests left ${late.med.toFixed(1)} ms late at the median, and ${late['p(99)'].toFixed(1)} ms at p99.\n`;
  return { stdout: '\n' + row('', 'predicted', 'observed') + rows.join('') + footer };
}

// Client, address and tier.
function listCallers() {
  return [
@callers@  ];
}

// Method and path.
function listCalls() {
  return [
@calls@  ];
}

// Milliseconds from the start, caller, call and cost.
function listRequests() {
  return `@timetable@`;
}
