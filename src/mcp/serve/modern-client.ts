// A modern client cannot be sent a question. Its request ends with `input_required`, and it asks
// again with the answers. The call waits here in between, so however many rounds it takes, it is
// one call to the service, with one audit row.
import { randomUUID } from 'node:crypto';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { Roster } from '../../base/roster.ts';
import { ANSWER_TIMEOUT_MS, type Caller, type Questions, type Service } from '../service.ts';
import { CODE, isBelow, META, type Notification, type Request, RpcError } from '../wire.ts';
import type { Client, Reply } from './reply.ts';

export class ModernClient implements Client {
  readonly #calls = new Roster<Call>();
  /** By the `requestState` that resumes each: random, and good once, in this run. */
  readonly #waiting = new Map<unknown, Call>();

  constructor(private readonly service: Service) {}

  serve(request: Request, reply: Reply): Promise<JsonObject> {
    const { requestState, inputResponses } = request.params ?? {};
    if (requestState === undefined) return this.#start(request, reply);

    const call = this.#waiting.get(requestState);
    if (call?.subject !== subjectOf(request)) {
      const message = 'The requestState is unknown or has expired. Make the request afresh.';
      return Promise.reject(new RpcError(CODE.invalidParams, message));
    }
    const round = call.attend(request, reply);
    call.resume(objectOr(inputResponses));
    return round;
  }

  close(): void {
    for (const call of this.#calls.all) call.cancel('The run has ended.');
  }

  #start(request: Request, reply: Reply): Promise<JsonObject> {
    const { _meta, ...params } = request.params ?? {};
    const {
      [META.version]: _version,
      [META.clientInfo]: _clientInfo,
      [META.capabilities]: capabilities,
      [META.logLevel]: logLevel,
      ...meta
    } = objectOr(_meta);
    params._meta = meta;

    const level = typeof logLevel === 'string' ? logLevel : undefined;
    const call = new Call(subjectOf(request), objectOr(capabilities), level, this.#waiting);
    const round = call.attend(request, reply);
    const outcome = this.service.request(request.method, params, call);
    const finish = () => {
      this.#calls.delete(call);
      call.finish(outcome);
    };
    this.#calls.add(call);
    outcome.then(finish, finish);
    return round;
  }
}

function subjectOf({ method, params }: Request): string {
  return `${method} ${JSON.stringify(params?.name ?? params?.uri)}`;
}

/** One of the HTTP requests that carry a call. */
interface Round {
  reply: Reply;
  progressToken: unknown;
  end(result: JsonObject | Promise<JsonObject>): void;
}

class Call implements Caller {
  readonly #lifetime = new AbortController();
  readonly signal = this.#lifetime.signal;
  #round: Round | undefined;
  #outcome: Promise<JsonObject> | undefined;
  #lastQuestion: Promise<unknown> | undefined;
  resume: (answers: Readonly<JsonObject>) => void = () => {};

  constructor(
    readonly subject: string,
    readonly capabilities: Readonly<JsonObject>,
    readonly logLevel: string | undefined,
    private readonly waiting: Map<unknown, Call>,
  ) {}

  /** Makes `request` the one that hears what happens next. Hanging it up cancels the call. */
  attend(request: Request, reply: Reply): Promise<JsonObject> {
    if (this.#outcome) return this.#outcome;
    return new Promise((end) => {
      const round = { reply, progressToken: objectOr(request.params?._meta).progressToken, end };
      this.#round = round;
      reply.onHangUp(() => {
        if (this.#round === round) this.cancel('The agent cancelled the call.');
      });
    });
  }

  notify({ method, params }: Notification): void {
    if (!this.#round) return;
    const { reply, progressToken } = this.#round;
    if (method === 'notifications/progress') {
      if (progressToken !== undefined) reply.send({ method, params: { ...params, progressToken } });
    } else if (this.logLevel && !isBelow(params?.level, this.logLevel)) {
      reply.send({ method, params });
    }
  }

  /** Questions take turns, since each uses up a round. */
  ask(questions: Questions): Promise<Readonly<JsonObject>> {
    const askNow = () => this.#askNow(questions);
    const answers = this.#lastQuestion?.then(askNow, askNow) ?? askNow();
    this.#lastQuestion = answers;
    return answers;
  }

  finish(outcome: Promise<JsonObject>): void {
    this.#outcome = outcome;
    this.#endRound(outcome);
  }

  cancel(reason: string): void {
    this.#lifetime.abort(new Error(reason));
  }

  async #askNow(inputRequests: Questions): Promise<Readonly<JsonObject>> {
    this.signal.throwIfAborted();
    const requestState = randomUUID();
    return new Promise((resolve, reject) => {
      const stopWaiting = () => {
        this.waiting.delete(requestState);
        clearTimeout(timer);
        this.signal.removeEventListener('abort', onCancel);
      };
      const onCancel = () => {
        stopWaiting();
        reject(this.signal.reason);
      };
      const giveUp = () => this.cancel('The agent did not answer a question of the server.');
      const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS).unref();
      this.signal.addEventListener('abort', onCancel);
      this.resume = (answers) => {
        stopWaiting();
        resolve(answers);
      };
      this.waiting.set(requestState, this);
      this.#endRound({ resultType: 'input_required', inputRequests, requestState });
    });
  }

  #endRound(result: JsonObject | Promise<JsonObject>): void {
    this.#round?.end(result);
    this.#round = undefined;
  }
}
