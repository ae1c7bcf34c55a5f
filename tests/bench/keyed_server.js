// usage: node keyed_server.js ADDRESS PEM KEY
// GET /BYTES answers with that many bytes, but only to a request that carries the key.
const [address, file, key] = process.argv.slice(2);
const pem = require("fs").readFileSync(file);
const block = Buffer.from(require("crypto").randomBytes(768 * 1024).toString("base64"));

require("https").createServer({ key: pem, cert: pem }, (request, reply) => {
  let left = parseInt(request.url.slice(1));
  if (request.headers["x-api-key"] !== key) return reply.writeHead(401).end();
  reply.writeHead(200, { "Content-Length": left });
  (function send() {
    while (left > block.length) {
      left -= block.length;
      if (!reply.write(block)) return reply.once("drain", send);
    }
    reply.end(block.subarray(0, left));
  })();
}).listen(443, address);
