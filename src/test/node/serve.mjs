// Serves an exported config on loopback, behind a rewrite and with Express told to believe every proxy.
// Usage: node serve.mjs CONFIG. Prints the port.
import { pathToFileURL } from 'node:url';
import express from 'express';

const { rateLimits } = await import(pathToFileURL(process.argv[2]));
const server = express()
  .set('trust proxy', true)
  .use((req, res, next) => {
    req.url = req.url.replace(/^\/api\//, '/');
    next();
  })
  .use(rateLimits)
  .use((req, res) => res.sendStatus(200))
  .listen(0, '127.0.0.1', () => console.log(server.address().port));
