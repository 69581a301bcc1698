// supergateway binds every interface and has no option not to. Preloaded, this keeps it on loopback.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, '127.0.0.1', ...rest.filter((it) => typeof it === 'function'));
};
