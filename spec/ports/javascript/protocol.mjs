// The protocol of guide/protocol.md. Copy this file unchanged, and give serve() a port.
import { createInterface } from 'node:readline';

/** Throw this to reply `error` and its message. Any other exception is a bug, and ends the port. */
export class Refusal extends Error {}

/** Each method reads the request's next field. */
class Request {
  #fields;
  #position = 0;
  #generator;

  /** How many draws have been taken, or null if the operation takes none. */
  used = null;

  constructor(fields, generator) {
    this.#fields = fields;
    this.#generator = generator;
  }

  get finished() {
    return this.#position === this.#fields.length;
  }

  array(length) {
    const start = this.#position;
    if (start + length > this.#fields.length) {
      throw new Refusal('too few numbers');
    }
    this.#position += length;
    return this.#fields.slice(start, this.#position);
  }

  real() {
    return this.array(1)[0];
  }

  whole() {
    const value = this.real();
    if (!Number.isInteger(value) || value < 0) {
      throw new Refusal('expected a whole number');
    }
    return value;
  }

  list() {
    const length = this.whole();
    return this.array(length);
  }

  /** A table. On the line it is one flat list, whose length counts numbers and not rows. */
  rows(width) {
    const values = this.list();
    if (values.length % width !== 0) {
      throw new Refusal(`expected rows of ${width}`);
    }
    const rows = [];
    for (let start = 0; start < values.length; start += width) {
      rows.push(values.slice(start, start + width));
    }
    return rows;
  }

  /** Gives `score`, which stands in for a scoring function, and the `candidates` that it fills. */
  scores() {
    const scores = this.list();
    const candidates = [];
    let scored = 0;
    function score(theta) {
      candidates.push(...theta);
      const value = scores[scored % scores.length];
      scored += 1;
      return value;
    }
    return { score, candidates };
  }

  /** Gives a function that draws. The reply will end with `used`: the handler does not write it. */
  draws() {
    this.used = 0;
    let tape = [];
    if (this.#fields[this.#position] === -1) {
      this.#position += 1; // No tape, so the draws come from the port's own generator.
    } else {
      tape = this.list();
    }
    if (tape.length > 0) {
      return () => {
        const draw = tape[this.used % tape.length];
        this.used += 1;
        return draw;
      };
    }
    if (!this.#generator) {
      throw new Refusal('no draws, and no generator');
    }
    return this.#generator; // `used` is not judged for these draws, so they go uncounted.
  }
}

/** Each method writes the reply's next field. */
class Reply {
  #values = [];

  /** Writes a real, a whole number or a flag. */
  number(value) {
    this.#values.push(value);
  }

  array(values) {
    for (const value of values) {
      this.number(value);
    }
  }

  /** A list goes with its length in front. */
  list(values) {
    this.number(values.length);
    this.array(values);
  }

  toString() {
    return this.#values.join(' '); // A number's own string form keeps every bit.
  }
}

function parseNumber(token) {
  const value = Number(token);
  if (Number.isNaN(value)) {
    throw new Refusal('expected a number');
  }
  return value;
}

function answerOperation(handler, request) {
  const reply = new Reply();
  handler(request, reply);
  if (!request.finished) {
    throw new Refusal('too many numbers');
  }
  if (request.used !== null) {
    reply.number(request.used);
  }
  return reply.toString();
}

/**
 * Answers requests until the input ends.
 *
 * @param {object} port
 * @param {Object<string, (request: Request, reply: Reply) => void>} port.operations
 *   A handler reads the request's fields in order, and then writes the reply's.
 * @param {'float64' | 'float32'} port.precision
 * @param {'tape' | 'both' | 'own'} port.draws The greeting's word.
 * @param {(seed: number) => () => number} [port.makeGenerator]
 *   Makes the port's own generator. With `tape`, leave it out.
 */
export function serve({ operations, precision, draws, makeGenerator }) {
  let generator = makeGenerator?.(0);

  function answerLine(line) {
    const tokens = line.trim().split(/\s+/);
    const word = tokens.shift();
    const request = new Request(tokens.map(parseNumber), generator);
    if (word === 'hello') {
      return ['rlref', 1, precision, draws, ...Object.keys(operations)].join(' ');
    }
    if (word === 'seed' && makeGenerator) {
      generator = makeGenerator(request.whole());
      return 'ok';
    }
    if (!Object.hasOwn(operations, word)) {
      throw new Refusal(`unknown operation ${word}`);
    }
    return answerOperation(operations[word], request);
  }

  // With no limit on the delay, a CRLF that arrives in two pieces still ends just one line.
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  lines.on('line', (line) => {
    try {
      console.log(answerLine(line)); // Node sends it at once, so there is nothing to flush.
    } catch (error) {
      if (!(error instanceof Refusal)) {
        throw error;
      }
      console.log(`error ${error.message}`);
    }
  });
}
