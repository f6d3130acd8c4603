// Runs every float64 vector (guide/vectors.md) on algorithms.mjs: node --test vectors.test.mjs
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import test from 'node:test';
import * as algorithms from './algorithms.mjs';

const directory = new URL('../../vectors/float64/', import.meta.url);
const files = readdirSync(directory).filter((file) => file.endsWith('.json'));

function camelCase(name) {
  return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

function numbers(value) {
  return [value].flat().map(Number); // Number reads flags and "-Infinity".
}

function rowsOfFour(values) {
  const rows = [];
  for (let start = 0; start < values.length; start += 4) {
    rows.push(values.slice(start, start + 4));
  }
  return rows;
}

/** Calls `run` on a request, and returns a function that looks up the reply's fields by name. */
function call(run, request) {
  const candidates = [];
  let used = 0;

  function random() {
    const draw = request.draws[used % request.draws.length];
    used += 1;
    return draw;
  }

  function score(theta) {
    const value = request.scores[candidates.length % request.scores.length];
    candidates.push(theta);
    return value;
  }

  const args = Object.entries(request).map(([name, value]) => {
    switch (name) {
      case 'draws':
        return random;
      case 'scores':
        return score;
      case 'observations':
        return rowsOfFour(value);
      default:
        return value;
    }
  });
  const result = run(...args);
  // A bare number or array is the reply's one field besides `used`, whatever its name.
  if (typeof result !== 'object' || Array.isArray(result)) {
    return (field) => (field === 'used' ? used : result);
  }
  const [x, xDot, theta, thetaDot] = result.state ?? []; // A step's vectors name each component.
  const reply = { x, xDot, theta, thetaDot, candidates: candidates.flat(), used, ...result };
  return (field) => reply[camelCase(field)];
}

function assertClose(actual, { clause, value, tolerance }, where) {
  const got = numbers(actual);
  const wanted = numbers(value);
  assert.equal(got.length, wanted.length, `${clause}: ${where} has the wrong length`);
  wanted.forEach((expected, i) => {
    // Equality lets −∞ pass. Both comparisons are false for NaN, and so for a missing field.
    const close = got[i] === expected || Math.abs(got[i] - expected) <= tolerance;
    assert.ok(close, `${clause}: ${where}[${i}] is ${got[i]}, not ${expected} ± ${tolerance}`);
  });
}

test('there are vector files', () => {
  assert.ok(files.length > 0, `no vectors in ${directory}`);
});

for (const file of files) {
  test(file, () => {
    const vectors = JSON.parse(readFileSync(new URL(file, directory), 'utf8'));
    const name = camelCase(vectors.operation);
    assert.equal(vectors.format_version, 1);
    assert.equal(typeof algorithms[name], 'function', `algorithms.mjs does not export ${name}`);
    assert.ok(vectors.cases.length > 0, 'the file has no cases');
    vectors.cases.forEach(({ request, expected }, index) => {
      const reply = call(algorithms[name], request);
      for (const [field, expectation] of Object.entries(expected)) {
        assertClose(reply(field), expectation, `in case ${index}, ${field}`);
      }
    });
  });
}
