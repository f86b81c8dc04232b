import { type Agent, type IncomingMessage, request as httpRequest } from 'node:http';
import { type RequestOptions, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiError, Unreachable, hasStatus } from './api-error.js';

export interface Request {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal;
}

const credentialLifeMs = 60_000;

/**
 * Sends requests with client-node's credentials, TLS settings and proxy agent. Its typed calls are not used because
 * they drop the fields that their models lack, and its log stream because it cannot be cancelled.
 */
export class Transport {
  requestCount = 0;
  private credentials?: { options: Promise<RequestOptions>; at: number };

  constructor(private readonly config: KubeConfig) {}

  /** Resolves when a successful response begins. */
  async open(path: string, request: Request): Promise<IncomingMessage> {
    const credentialsWereKept = this.credentials !== undefined;
    try {
      return await this.send(path, request);
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      // The token may have expired, or its file been replaced, since it was read.
      this.credentials = undefined;
      if (credentialsWereKept) return this.send(path, request);
      throw error;
    }
  }

  /** For client-node's watch and exec, which by themselves cannot be stopped before the server has answered. */
  configUntil(signal: AbortSignal): KubeConfig {
    const applyToHTTPSOptions = async (options: RequestOptions): Promise<void> => {
      await this.config.applyToHTTPSOptions(options);
      signal.throwIfAborted();
      signal.addEventListener('abort', () => (options.agent as Agent).destroy());
    };
    return Object.assign(Object.create(this.config) as KubeConfig, { applyToHTTPSOptions });
  }

  private async send(
    path: string,
    { method = 'GET', query = {}, body, contentType, signal }: Request,
  ): Promise<IncomingMessage> {
    const url = new URL(`${this.config.getCurrentCluster()?.server.replace(/\/$/, '') ?? ''}${path}`);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const options = await this.authenticate();
    const payload = body === undefined ? '' : JSON.stringify(body);
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
    this.requestCount += 1;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = send(url, { ...options, method, signal }, resolve);
      request.setHeader('User-Agent', 'podlife');
      request.setHeader('Content-Type', contentType ?? 'application/json');
      request.setHeader('Content-Length', Buffer.byteLength(payload));
      request.on('error', (cause) => {
        const why = signal?.aborted ? 'no answer in time' : cause.message || (cause as NodeJS.ErrnoException).code;
        reject(new Unreachable(`${method} ${url.origin}${path}: ${why ?? 'failed'}`, { cause }));
      });
      // Node reports an abort only once the request has a socket, which a silent proxy never gives it.
      const giveUp = (): void => {
        if (!request.socket) request.emit('error', Object.assign(new Error('aborted'), { code: 'ABORT_ERR' }));
      };
      if (this.config.getCurrentCluster()?.proxyUrl) {
        if (signal?.aborted) giveUp();
        signal?.addEventListener('abort', giveUp);
        request.once('close', () => signal?.removeEventListener('abort', giveUp));
      }
      request.end(payload);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw new ApiError(status, `${method} ${path}`, await text(response).catch(() => ''));
  }

  /** Reused for a while: each call makes a new connection pool, and may start a credential plugin. */
  private authenticate(): Promise<RequestOptions> {
    if (!this.credentials || Date.now() - this.credentials.at > credentialLifeMs) {
      const options: RequestOptions = {};
      const applied = this.config.applyToHTTPSOptions(options).then(() => {
        if (typeof options.agent === 'object') Object.assign(options.agent, { keepAlive: true });
        return options;
      });
      this.credentials = { options: applied, at: Date.now() };
      applied.catch(() => (this.credentials = undefined));
    }
    return this.credentials.options;
  }
}
