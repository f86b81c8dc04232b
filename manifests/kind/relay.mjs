// Runs inside the private engine's network namespace and is handed a socket that listens outside it.
// Connections come in through it to the same port here. Nothing in here can use it to dial out.
import { connect } from 'node:net';
import process from 'node:process';

process.once('message', (port, server) => {
  server.on('connection', (client) => {
    const api = connect({ host: '127.0.0.1', port, noDelay: true });
    client.setNoDelay(true);
    client.on('error', () => api.destroy()).pipe(api);
    api.on('error', () => client.destroy()).pipe(client);
  });
  process.send('ready');
});
