// Serves algorithms.mjs over the protocol: a handler for each operation, and then their table.
// Check: rlref check -- node port.mjs
import * as algorithms from './algorithms.mjs';
import { Refusal, serve } from './protocol.mjs';

// The short corridor

function corridorStep(request, reply) {
  const cell = request.whole();
  const action = request.whole();
  const { sNext, reward, done } = algorithms.corridorStep(cell, action);
  reply.number(sNext);
  reply.number(reward);
  reply.number(done);
}

function exactValue(request, reply) {
  const pRight = request.real();
  reply.number(algorithms.exactValue(pRight));
}

function optimalPolicy(request, reply) {
  const best = algorithms.optimalPolicy();
  reply.number(best.p);
  reply.number(best.value);
}

function epsilonGreedyValues(request, reply) {
  const epsilon = request.real();
  const { mostlyRight, mostlyLeft } = algorithms.epsilonGreedyValues(epsilon);
  reply.number(mostlyRight);
  reply.number(mostlyLeft);
}

// The softmax policy

function softmaxProbRight(request, reply) {
  const theta = request.array(2);
  reply.number(algorithms.softmaxProbRight(theta));
}

function scoreFunction(request, reply) {
  const theta = request.array(2);
  const action = request.whole();
  reply.array(algorithms.scoreFunction(theta, action));
}

// REINFORCE in the corridor

function discountedReturns(request, reply) {
  const rewards = request.list();
  const gamma = request.real();
  reply.list(algorithms.discountedReturns(rewards, gamma));
}

function corridorRollout(request, reply) {
  const theta = request.array(2);
  const maxSteps = request.whole();
  const random = request.draws();
  const { actions, rewards } = algorithms.corridorRollout(theta, maxSteps, random);
  reply.list(actions);
  reply.list(rewards);
}

function reinforceUpdate(request, reply) {
  const theta = request.array(2);
  const baseline = request.real();
  const actions = request.list();
  const rewards = request.list();
  const alphaTheta = request.real();
  const alphaW = request.real();
  const updated = algorithms.reinforceUpdate(theta, baseline, actions, rewards, alphaTheta, alphaW);
  reply.array(updated.theta);
  reply.number(updated.w);
}

function reinforceCorridor(request, reply) {
  const nEpisodes = request.whole();
  const alphaTheta = request.real();
  const alphaW = request.real();
  const initPRight = request.real();
  const maxSteps = request.whole();
  const random = request.draws();
  const { totals, pRight } = algorithms.reinforceCorridor(
    nEpisodes,
    alphaTheta,
    alphaW,
    initPRight,
    maxSteps,
    random,
  );
  reply.list(totals);
  reply.list(pRight);
}

// CartPole

function cartpoleStep(request, reply) {
  const state = request.array(4);
  const action = request.whole();
  const step = algorithms.cartpoleStep(state, action);
  reply.array(step.state);
  reply.number(step.reward);
  reply.number(step.terminated);
}

function cartpoleTimedStep(request, reply) {
  const state = request.array(4);
  const action = request.whole();
  const elapsed = request.whole();
  const step = algorithms.cartpoleTimedStep(state, action, elapsed);
  reply.array(step.state);
  reply.number(step.reward);
  reply.number(step.terminated);
  reply.number(step.truncated);
}

function cartpoleReset(request, reply) {
  const random = request.draws();
  reply.array(algorithms.cartpoleReset(random));
}

function cartpoleObserve(request, reply) {
  const state = request.array(4);
  reply.array(algorithms.cartpoleObserve(state));
}

// The linear policy

function linearPolicy(request, reply) {
  const theta = request.list();
  const observation = request.list();
  if (theta.length !== observation.length) {
    throw new Refusal('the two lists differ in length');
  }
  reply.number(algorithms.linearPolicy(theta, observation));
}

function evaluatePolicy(request, reply) {
  const theta = request.array(4);
  const nEpisodes = request.whole();
  const random = request.draws();
  reply.number(algorithms.evaluatePolicy(theta, nEpisodes, random));
}

// The annealed and Metropolis searches

function annealedSearch(request, reply) {
  const nParams = request.whole();
  const nIter = request.whole();
  const alpha = request.real();
  const decay = request.real();
  const { score, candidates } = request.scores();
  const random = request.draws();
  const result = algorithms.annealedSearch(nParams, nIter, alpha, decay, score, random);
  reply.list(candidates);
  reply.list(result.bestTheta);
  reply.number(result.bestScore);
  reply.number(result.alpha);
}

function simulatedAnnealing(request, reply) {
  const nIter = request.whole();
  const nEvalEpisodes = request.whole();
  const alpha = request.real();
  const decay = request.real();
  const random = request.draws();
  const theta = algorithms.simulatedAnnealing(nIter, nEvalEpisodes, alpha, decay, random);
  reply.array(theta);
}

function metropolisSearch(request, reply) {
  const nParams = request.whole();
  const nIter = request.whole();
  const alpha = request.real();
  const decay = request.real();
  const temperature = request.real();
  const cooling = request.real();
  const { score, candidates } = request.scores();
  const random = request.draws();
  const result = algorithms.metropolisSearch(
    nParams,
    nIter,
    alpha,
    decay,
    temperature,
    cooling,
    score,
    random,
  );
  reply.list(candidates);
  reply.list(result.bestTheta);
  reply.number(result.bestScore);
  reply.number(result.alpha);
}

function metropolisAnnealing(request, reply) {
  const nIter = request.whole();
  const nEvalEpisodes = request.whole();
  const alpha = request.real();
  const decay = request.real();
  const temperature = request.real();
  const cooling = request.real();
  const random = request.draws();
  const theta = algorithms.metropolisAnnealing(
    nIter,
    nEvalEpisodes,
    alpha,
    decay,
    temperature,
    cooling,
    random,
  );
  reply.array(theta);
}

// The cross-entropy method

function standardNormal(request, reply) {
  const random = request.draws();
  reply.number(algorithms.standardNormal(random));
}

function crossEntropySearch(request, reply) {
  const nParams = request.whole();
  const nIter = request.whole();
  const population = request.whole();
  const nElite = request.whole();
  const deviation = request.real();
  const extraDeviation = request.real();
  const extraIterations = request.real();
  const { score, candidates } = request.scores();
  const random = request.draws();
  const gaussian = algorithms.crossEntropySearch(
    nParams,
    nIter,
    population,
    nElite,
    deviation,
    extraDeviation,
    extraIterations,
    score,
    random,
  );
  reply.list(candidates);
  reply.list(gaussian.mean);
  reply.list(gaussian.deviation);
}

function crossEntropyMethod(request, reply) {
  const nIter = request.whole();
  const population = request.whole();
  const nElite = request.whole();
  const deviation = request.real();
  const extraDeviation = request.real();
  const extraIterations = request.real();
  const random = request.draws();
  const theta = algorithms.crossEntropyMethod(
    nIter,
    population,
    nElite,
    deviation,
    extraDeviation,
    extraIterations,
    random,
  );
  reply.array(theta);
}

// REINFORCE on CartPole

function reinforceCartpoleUpdate(request, reply) {
  const theta = request.array(8);
  const baseline = request.real();
  const observations = request.rows(4);
  const actions = request.list();
  const rewards = request.list();
  const alphaTheta = request.real();
  const alphaW = request.real();
  const gamma = request.real();
  const updated = algorithms.reinforceCartpoleUpdate(
    theta,
    baseline,
    observations,
    actions,
    rewards,
    alphaTheta,
    alphaW,
    gamma,
  );
  reply.array(updated.theta);
  reply.number(updated.w);
}

function reinforceCartpole(request, reply) {
  const nEpisodes = request.whole();
  const alphaTheta = request.real();
  const alphaW = request.real();
  const gamma = request.real();
  const random = request.draws();
  const { totals, theta } = algorithms.reinforceCartpole(
    nEpisodes,
    alphaTheta,
    alphaW,
    gamma,
    random,
  );
  reply.list(totals);
  reply.array(theta);
}

// The port

const operations = {
  corridor_step: corridorStep,
  exact_value: exactValue,
  optimal_policy: optimalPolicy,
  epsilon_greedy_values: epsilonGreedyValues,
  softmax_prob_right: softmaxProbRight,
  score_function: scoreFunction,
  discounted_returns: discountedReturns,
  corridor_rollout: corridorRollout,
  reinforce_update: reinforceUpdate,
  reinforce_corridor: reinforceCorridor,
  cartpole_step: cartpoleStep,
  cartpole_timed_step: cartpoleTimedStep,
  cartpole_reset: cartpoleReset,
  cartpole_observe: cartpoleObserve,
  linear_policy: linearPolicy,
  evaluate_policy: evaluatePolicy,
  annealed_search: annealedSearch,
  simulated_annealing: simulatedAnnealing,
  metropolis_search: metropolisSearch,
  metropolis_annealing: metropolisAnnealing,
  standard_normal: standardNormal,
  cross_entropy_search: crossEntropySearch,
  cross_entropy_method: crossEntropyMethod,
  reinforce_cartpole_update: reinforceCartpoleUpdate,
  reinforce_cartpole: reinforceCartpole,
};

serve({ operations, precision: 'float64', draws: 'both', makeGenerator: algorithms.seededRandom });
