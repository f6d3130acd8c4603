// Serves algorithms.mjs over the protocol (guide/protocol.md): rlref check -- node port.mjs
import { createInterface } from 'node:readline';
import * as rl from './algorithms.mjs';

let tokens, used, generator = rl.seededRandom(0);
const num = () => Number(tokens.next().value); // Each reader takes the request's next field.
const nums = (length) => Array.from({ length }, num);
const list = () => nums(num());
const rows = (width) => Array.from({ length: num() / width }, () => nums(width));
function draws(tape = list()) { // A length of -1 leaves the tape empty: use our own generator.
  used = 0;
  return tape.length ? () => tape[used++ % tape.length] : generator;
}
function search(run, settings, scores = list(), scored = []) {
  const score = (theta) => scores[(scored.push(theta) - 1) % scores.length];
  return counted({ scored, ...run(...settings, score, draws()) });
}
// A reply is a result's values in order. `counted` puts a length in front of each of its lists.
const flat = (x) => (typeof x === 'object' ? Object.values(x).flatMap(flat) : [x]);
const counted = (xs) => Object.values(xs).map((x) => (Array.isArray(x) ? [flat(x).length, x] : x));
const countTotals = ({ totals, theta }) => [counted({ totals }), theta];
const operations = {
  corridor_step: () => rl.corridorStep(num(), num()),
  exact_value: () => rl.exactValue(num()),
  optimal_policy: () => rl.optimalPolicy(),
  epsilon_greedy_values: () => rl.epsilonGreedyValues(num()),
  softmax_prob_right: () => rl.softmaxProbRight(nums(2)),
  score_function: () => rl.scoreFunction(nums(2), num()),
  discounted_returns: () => counted({ returns: rl.discountedReturns(list(), num()) }),
  corridor_rollout: () => counted(rl.corridorRollout(nums(2), num(), draws())),
  reinforce_update: () => rl.reinforceUpdate(nums(2), num(), list(), list(), num(), num()),
  reinforce_corridor: () => counted(rl.reinforceCorridor(...nums(5), draws())),
  cartpole_step: () => rl.cartpoleStep(nums(4), num()),
  cartpole_timed_step: () => rl.cartpoleTimedStep(nums(4), num(), num()),
  cartpole_reset: () => rl.cartpoleReset(draws()),
  cartpole_observe: () => rl.cartpoleObserve(nums(4)),
  linear_policy: () => rl.linearPolicy(list(), list()),
  evaluate_policy: () => rl.evaluatePolicy(nums(4), num(), draws()),
  annealed_search: () => search(rl.annealedSearch, nums(4)),
  simulated_annealing: () => rl.simulatedAnnealing(...nums(4), draws()),
  metropolis_search: () => search(rl.metropolisSearch, nums(6)),
  metropolis_annealing: () => rl.metropolisAnnealing(...nums(6), draws()),
  standard_normal: () => rl.standardNormal(draws()),
  cross_entropy_search: () => search(rl.crossEntropySearch, nums(7)),
  cross_entropy_method: () => rl.crossEntropyMethod(...nums(6), draws()),
  reinforce_cartpole_update: () =>
    rl.reinforceCartpoleUpdate(nums(8), num(), rows(4), list(), list(), ...nums(3)),
  reinforce_cartpole: () => countTotals(rl.reinforceCartpole(...nums(4), draws())),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const [word, ...rest] = line.trim().split(/\s+/);
  [tokens, used] = [rest.values(), []]; // `used` adds nothing to the reply unless draws() sets it.
  if (word === 'seed') generator = rl.seededRandom(num());
  if (Object.hasOwn(operations, word)) console.log(flat([operations[word](), used]).join(' '));
  else if (word === 'hello') console.log('rlref 1 float64 both', ...Object.keys(operations));
  else console.log(word === 'seed' ? 'ok' : `error unknown operation ${word}`);
});
