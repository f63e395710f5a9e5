// Serves an exported config on loopback and sends it a native log's rows under a controlled clock.
// Usage: node replay.mjs CONFIG LOG.json. Prints each response's status and headers as JSON.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import express from 'express';

const [config, log] = process.argv.slice(2);
const start = Date.parse('2026-01-01T00:00:00Z');
let now = start;
globalThis.Date = class extends Date {
  constructor(...parts) {
    super(...(parts.length ? parts : [now]));
  }
  static now() {
    return now;
  }
};

const { rateLimits } = await import(pathToFileURL(config));
const server = express()
  .use((req, res, next) => {
    req.cost = Number(req.get('X-Cost'));
    next();
  })
  .use(rateLimits)
  .use((req, res) => res.sendStatus(Number(req.get('X-Status'))))
  .listen(0, '127.0.0.1');
await once(server, 'listening');

const responses = [];
for (const row of JSON.parse(readFileSync(log))) {
  now = start + row.millis;
  const response = await fetch(`http://127.0.0.1:${server.address().port}${row.path}`, {
    method: row.method,
    headers: { 'X-Client-Id': row.client, 'X-Forwarded-For': row.ip, 'X-Tier': row.tier, 'X-Cost': row.cost, 'X-Status': row.status },
  });
  await response.arrayBuffer();
  responses.push({ status: response.status, headers: Object.fromEntries(response.headers) });
}
process.stdout.write(JSON.stringify(responses), () => process.exit(0));
