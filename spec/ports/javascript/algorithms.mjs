// rlref's algorithms in JavaScript. Ids such as COR-1 name the clauses in ../../clauses.
//
// `random` is any function that returns a draw in [0, 1), such as Math.random or seededRandom(1).
// `score` is any function from a θ to a number; higher is better. No function changes its
// arguments, or checks that they are in range.

const LEFT = 0;
const RIGHT = 1;

function zeros(length) {
  return new Array(length).fill(0);
}

/** The results of calling `make` so many times. */
function times(length, make) {
  return zeros(length).map(() => make());
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function dot(weights, inputs) {
  return weights.reduce((total, weight, i) => total + weight * inputs[i], 0);
}

/** A `random` that repeats for a 32-bit seed: Doty-Humphrey's Small Fast Chaotic generator. */
export function seededRandom(seed) {
  // The three words of state keep their published names. `| 0` wraps a sum to 32 bits.
  let a = 0;
  let b = seed | 0;
  let c = 0;
  let counter = 1;
  function random() {
    const output = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + output) | 0;
    return (output >>> 0) / 2 ** 32;
  }
  // Mix, so that nearby seeds give unrelated streams.
  for (let i = 0; i < 16; i++) {
    random();
  }
  return random;
}

// The short corridor

const GOAL = 3;
const NEXT_CELL = [
  [0, 1],
  [2, 0], // COR-1: left and right are switched in cell 1.
  [1, GOAL],
];

/** COR-1, COR-2: one step from cell s. The step that reaches the goal pays −1 too. */
export function corridorStep(s, a) {
  const sNext = NEXT_CELL[s][a];
  return { sNext, reward: -1, done: sNext === GOAL };
}

/** COR-3: the value of going right with chance p. */
export function exactValue(p) {
  if (p === 0 || p === 1) {
    return -Infinity; // COR-4: the goal is never reached.
  }
  return (-2 * (2 - p)) / (p * (1 - p)); // COR-5: a numerical solve would be off near the ends.
}

/** COR-6: the best p and its value. */
export function optimalPolicy() {
  const p = 2 - Math.SQRT2;
  return { p, value: exactValue(p) };
}

/** COR-7: ε is halved because half of the random actions agree with the greedy one. */
export function epsilonGreedyValues(epsilon) {
  return { mostlyRight: exactValue(1 - epsilon / 2), mostlyLeft: exactValue(epsilon / 2) };
}

// The softmax policy

/** SOFT-1: the chance of going right. */
export function softmaxProbRight([left, right]) {
  const larger = Math.max(left, right); // SOFT-3: with this taken off, exp cannot overflow.
  const weightRight = Math.exp(right - larger);
  return weightRight / (Math.exp(left - larger) + weightRight);
}

/** SOFT-2: the gradient of log π(action), as [left, right]. */
export function scoreFunction(theta, action) {
  const p = softmaxProbRight(theta);
  return [1 - p, p].map((chance, b) => (b === action ? 1 : 0) - chance);
}

/** SOFT-4: the draw is taken even when the action is certain. */
function sampleAction(theta, random) {
  return random() < softmaxProbRight(theta) ? RIGHT : LEFT;
}

// REINFORCE in the corridor

/** REIN-1: the return from each step. */
export function discountedReturns(rewards, gamma) {
  const returns = zeros(rewards.length);
  let fromHere = 0;
  for (let t = rewards.length - 1; t >= 0; t--) {
    fromHere = rewards[t] + gamma * fromHere;
    returns[t] = fromHere;
  }
  return returns;
}

/** REIN-2: one episode. Reaching the cap costs nothing extra. */
export function corridorRollout(theta, maxSteps, random) {
  const actions = [];
  const rewards = [];
  let cell = 0;
  while (actions.length < maxSteps) {
    const action = sampleAction(theta, random);
    const { sNext, reward, done } = corridorStep(cell, action);
    actions.push(action);
    rewards.push(reward);
    if (done) {
      break;
    }
    cell = sNext;
  }
  return { actions, rewards };
}

/** REIN-3: θ and w after learning from an episode. For no baseline, pass w = alphaW = 0. */
export function reinforceUpdate(theta, w, actions, rewards, alphaTheta, alphaW) {
  const returns = discountedReturns(rewards, 1);
  for (let t = 0; t < returns.length; t++) {
    const advantage = returns[t] - w;
    const gradient = scoreFunction(theta, actions[t]); // REIN-4: online, so from the latest θ.
    theta = theta.map((preference, b) => preference + alphaTheta * advantage * gradient[b]);
    w += alphaW * advantage; // REIN-5: only after the advantage has been taken.
  }
  return { theta, w };
}

/** REIN-6: a whole run. Gives each episode's total, and π(right) after learning from it. */
export function reinforceCorridor(nEpisodes, alphaTheta, alphaW, initPRight, maxSteps, random) {
  const logOdds = Math.log(initPRight / (1 - initPRight));
  let theta = [-logOdds / 2, logOdds / 2];
  let w = 0;
  const totals = [];
  const pRight = [];
  for (let episode = 0; episode < nEpisodes; episode++) {
    const { actions, rewards } = corridorRollout(theta, maxSteps, random);
    ({ theta, w } = reinforceUpdate(theta, w, actions, rewards, alphaTheta, alphaW));
    totals.push(sum(rewards));
    pRight.push(softmaxProbRight(theta));
  }
  return { totals, pRight };
}

// CartPole-v1

const STATE_SIZE = 4;
const GRAVITY = 9.8;
const POLE_MASS = 0.1;
const TOTAL_MASS = 1.1;
const HALF_LENGTH = 0.5;
const POLE_MASS_LENGTH = 0.05;
const FORCE = 10;
const TAU = 0.02;
const X_LIMIT = 2.4;
const THETA_LIMIT = (12 * 2 * Math.PI) / 360; // CART-3: another order may be one ulp larger.
const TIME_LIMIT = 500;

/** CART-1 to CART-4: one step. */
export function cartpoleStep([x, xDot, theta, thetaDot], action) {
  const force = action === RIGHT ? FORCE : -FORCE;
  const sin = Math.sin(theta);
  const cos = Math.cos(theta);
  const temp = (force + POLE_MASS_LENGTH * (thetaDot * thetaDot) * sin) / TOTAL_MASS;
  const effectiveLength = HALF_LENGTH * (4 / 3 - (POLE_MASS * (cos * cos)) / TOTAL_MASS);
  const thetaAcc = (GRAVITY * sin - cos * temp) / effectiveLength;
  const xAcc = temp - (POLE_MASS_LENGTH * thetaAcc * cos) / TOTAL_MASS;
  // CART-1: explicit Euler, so the positions move by the old velocities.
  const xNext = x + TAU * xDot;
  const thetaNext = theta + TAU * thetaDot;
  return {
    state: [xNext, xDot + TAU * xAcc, thetaNext, thetaDot + TAU * thetaAcc],
    reward: 1, // CART-4: the failing step pays too.
    terminated: Math.abs(xNext) > X_LIMIT || Math.abs(thetaNext) > THETA_LIMIT,
  };
}

/** CART-5: one step, after `elapsed` earlier ones. The last step may set both flags. */
export function cartpoleTimedStep(before, action, elapsed) {
  const { state, reward, terminated } = cartpoleStep(before, action);
  return { state, reward, terminated, truncated: elapsed + 1 >= TIME_LIMIT };
}

/** CART-6: a start state. */
export function cartpoleReset(random) {
  return times(STATE_SIZE, () => -0.05 + 0.1 * random());
}

/** CART-7: what a policy sees. Only this copy is rounded; the state keeps all its digits. */
export function cartpoleObserve(state) {
  return state.map((value) => Math.fround(value));
}

/** One episode, in which `policy` turns each observation into an action. */
function cartpoleRollout(policy, random) {
  const episode = { observations: [], actions: [], rewards: [] };
  let state = cartpoleReset(random);
  for (let elapsed = 0; ; elapsed++) {
    const observation = cartpoleObserve(state);
    const action = policy(observation);
    const step = cartpoleTimedStep(state, action, elapsed);
    episode.observations.push(observation);
    episode.actions.push(action);
    episode.rewards.push(step.reward);
    if (step.terminated || step.truncated) {
      return episode;
    }
    state = step.state;
  }
}

// The linear policy

/** POL-1: the comparison is strict, so θ = 0 pushes left. */
export function linearPolicy(theta, observation) {
  return dot(theta, observation) > 0 ? RIGHT : LEFT;
}

/** POL-2: the mean total reward of a linear policy. */
export function evaluatePolicy(theta, nEpisodes, random) {
  const policy = (observation) => linearPolicy(theta, observation);
  let total = 0;
  for (let episode = 0; episode < nEpisodes; episode++) {
    const { rewards } = cartpoleRollout(policy, random);
    total += sum(rewards);
  }
  return total / nEpisodes;
}

// The annealed and Metropolis searches

/** ANN-2: a candidate near θ. */
function perturb(theta, alpha, random) {
  return theta.map((value) => value + (random() - 0.5) * alpha);
}

/** ANN-1 to ANN-5: hill climbing with a shrinking step. */
export function annealedSearch(nParams, nIter, alpha, decay, score, random) {
  let bestTheta = zeros(nParams);
  let bestScore = score(bestTheta); // ANN-1: scored, not taken as 0, for scores may be negative.
  for (let i = 0; i < nIter; i++) {
    const candidate = perturb(bestTheta, alpha, random);
    const candidateScore = score(candidate);
    // ANN-3, ANN-4: a tie is rejected, and α shrinks only on acceptance.
    if (candidateScore > bestScore) {
      bestTheta = candidate;
      bestScore = candidateScore;
      alpha *= decay;
    }
  }
  return { bestTheta, bestScore, alpha };
}

/** ANN-6: the annealed search on CartPole. The resets and the noise share one stream. */
export function simulatedAnnealing(nIter, nEvalEpisodes, alpha, decay, random) {
  const score = (theta) => evaluatePolicy(theta, nEvalEpisodes, random);
  return annealedSearch(STATE_SIZE, nIter, alpha, decay, score, random).bestTheta;
}

/** MET-1: while T > 0 a draw is taken whatever the gain, so it comes before the `||`. */
function accepts(gain, temperature, random) {
  if (temperature === 0) {
    return gain > 0;
  }
  const u = random();
  return gain > 0 || u < Math.exp(gain / temperature);
}

/** MET-1 to MET-3: a search that may move to a worse point, and remembers the best. */
export function metropolisSearch(
  nParams,
  nIter,
  alpha,
  decay,
  temperature,
  cooling,
  score,
  random,
) {
  let bestTheta = zeros(nParams);
  let bestScore = score(bestTheta);
  let current = bestTheta;
  let currentScore = bestScore;
  for (let i = 0; i < nIter; i++) {
    const candidate = perturb(current, alpha, random);
    const candidateScore = score(candidate);
    // MET-3: α shrinks on a new best, not on every acceptance.
    if (candidateScore > bestScore) {
      bestTheta = candidate;
      bestScore = candidateScore;
      alpha *= decay;
    }
    if (accepts(candidateScore - currentScore, temperature, random)) {
      current = candidate;
      currentScore = candidateScore;
    }
    temperature *= cooling; // MET-2: last, so that the first iteration is not cooled.
  }
  return { bestTheta, bestScore, alpha };
}

/** MET-4: the Metropolis search on CartPole. */
export function metropolisAnnealing(
  nIter,
  nEvalEpisodes,
  alpha,
  decay,
  temperature,
  cooling,
  random,
) {
  const score = (theta) => evaluatePolicy(theta, nEvalEpisodes, random);
  const { bestTheta } = metropolisSearch(
    STATE_SIZE,
    nIter,
    alpha,
    decay,
    temperature,
    cooling,
    score,
    random,
  );
  return bestTheta;
}

// The cross-entropy method

/** CEM-1: the cosine half of Box–Muller. A draw may be 0, hence the log of 1 − u. */
export function standardNormal(random) {
  const radius = Math.sqrt(-2 * Math.log(1 - random()));
  return radius * Math.cos(2 * Math.PI * random());
}

/** CEM-4: the divisor is n, not n − 1, so one point has a deviation of 0. */
function fitGaussian(points) {
  const mean = [];
  const deviation = [];
  for (let i = 0; i < points[0].length; i++) {
    const values = points.map((point) => point[i]);
    const centre = sum(values) / values.length;
    const squares = values.map((value) => (value - centre) ** 2);
    mean.push(centre);
    deviation.push(Math.sqrt(sum(squares) / values.length));
  }
  return { mean, deviation };
}

/** CEM-2 to CEM-5: the mean and deviation of the last Gaussian. */
export function crossEntropySearch(
  nParams,
  nIter,
  population,
  nElite,
  deviation,
  extraDeviation,
  extraIterations,
  score,
  random,
) {
  let gaussian = { mean: zeros(nParams), deviation: zeros(nParams).fill(deviation) };
  for (let t = 0; t < nIter; t++) {
    // CEM-5: the extra variance widens the sampling only, so it stays out of `gaussian`.
    const extra = extraDeviation * extraDeviation * Math.max(1 - t / extraIterations, 0);
    const spread = gaussian.deviation.map((sigma) => Math.sqrt(sigma * sigma + extra));
    const sample = () => gaussian.mean.map((mean, i) => mean + spread[i] * standardNormal(random));
    // CEM-6: all are drawn before any is scored, because scoring may take draws too.
    const candidates = times(population, sample);
    const ranked = candidates.map((theta) => ({ theta, score: score(theta) }));
    // CEM-3: the sort is stable, so ties keep their order.
    ranked.sort((first, second) => second.score - first.score);
    const elites = ranked.slice(0, nElite).map(({ theta }) => theta);
    gaussian = fitGaussian(elites);
  }
  return gaussian;
}

/** CEM-6: the method on CartPole. It gives the final mean, not the best candidate. */
export function crossEntropyMethod(
  nIter,
  population,
  nElite,
  deviation,
  extraDeviation,
  extraIterations,
  random,
) {
  const score = (theta) => evaluatePolicy(theta, 1, random);
  const { mean } = crossEntropySearch(
    STATE_SIZE,
    nIter,
    population,
    nElite,
    deviation,
    extraDeviation,
    extraIterations,
    score,
    random,
  );
  return mean;
}

// REINFORCE on CartPole. θ is a row of four weights for left, then a row of four for right.

function toRows(theta) {
  return [theta.slice(0, STATE_SIZE), theta.slice(STATE_SIZE)];
}

function preferences(rows, observation) {
  return rows.map((row) => dot(row, observation));
}

/** PG-1: θ and w after learning from an episode. Each observation is an array of four. */
export function reinforceCartpoleUpdate(
  theta,
  w,
  observations,
  actions,
  rewards,
  alphaTheta,
  alphaW,
  gamma,
) {
  let rows = toRows(theta);
  let discount = 1;
  const returns = discountedReturns(rewards, gamma);
  for (let t = 0; t < returns.length; t++) {
    const advantage = returns[t] - w;
    const gradient = scoreFunction(preferences(rows, observations[t]), actions[t]);
    const step = alphaTheta * discount * advantage;
    rows = rows.map((row, b) =>
      row.map((weight, i) => weight + step * gradient[b] * observations[t][i]),
    );
    w += alphaW * advantage; // PG-2: γᵗ scales the step of θ, and not this one.
    discount *= gamma;
  }
  return { theta: rows.flat(), w };
}

/** PG-3: a whole run. Gives each episode's total, and the final θ. */
export function reinforceCartpole(nEpisodes, alphaTheta, alphaW, gamma, random) {
  let theta = zeros(2 * STATE_SIZE);
  let w = 0;
  const totals = [];
  for (let episode = 0; episode < nEpisodes; episode++) {
    const rows = toRows(theta);
    const policy = (observation) => sampleAction(preferences(rows, observation), random);
    const { observations, actions, rewards } = cartpoleRollout(policy, random);
    totals.push(sum(rewards));
    ({ theta, w } = reinforceCartpoleUpdate(
      theta,
      w,
      observations,
      actions,
      rewards,
      alphaTheta,
      alphaW,
      gamma,
    ));
  }
  return { totals, theta };
}
