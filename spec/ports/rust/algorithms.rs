//! The algorithms of the clauses, in float64. Ids such as COR-1 name the clause that a line obeys.
//!
//! Arguments are taken to be in their stated ranges, and come in the order that the clauses and
//! the table of operations use. Arithmetic keeps the clauses' order of operations.

// The parameters keep the spec's names and stay flat, so the two can be read side by side.
#![allow(clippy::too_many_arguments)]

use std::f64::consts::{PI, SQRT_2};

/// [`LEFT`] or [`RIGHT`]. It is a number so that it can index a pair of preferences.
pub type Action = usize;
pub const LEFT: Action = 0;
pub const RIGHT: Action = 1;

// Randomness

/// The one stream of draws that a run shares: each call gives a uniform number in [0, 1).
pub type Draw<'a> = dyn FnMut() -> f64 + 'a;

/// The SplitMix64 generator of Steele, Lea and Flood. Any number will do as its seed.
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    pub fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^= mixed >> 31;
        // Keep only the 53 bits that an f64 holds: more could round up to 1.
        (mixed >> 11) as f64 / (1u64 << 53) as f64
    }
}

// The short corridor

const GOAL: usize = 3;

/// COR-1, COR-2: the next cell, the reward, and whether the episode is done.
pub fn corridor_step(s: usize, a: Action) -> (usize, f64, bool) {
    // One row for each cell, as (left, right). Cell 1 is switched.
    const LEADS_TO: [[usize; 2]; 3] = [[0, 1], [2, 0], [1, GOAL]];
    let s_next = LEADS_TO[s][a];
    (s_next, -1.0, s_next == GOAL)
}

/// COR-3: the value of going right with chance `p`.
pub fn exact_value(p: f64) -> f64 {
    if p == 0.0 || p == 1.0 {
        return f64::NEG_INFINITY; // COR-4: the goal is never reached.
    }
    // COR-5: the closed form stays accurate near the ends, where a numerical solve does not.
    -2.0 * (2.0 - p) / (p * (1.0 - p))
}

/// COR-6: the best p and its value.
pub fn optimal_policy() -> (f64, f64) {
    let p = 2.0 - SQRT_2;
    (p, exact_value(p))
}

/// COR-7: the values of going mostly right and mostly left.
pub fn epsilon_greedy_values(epsilon: f64) -> (f64, f64) {
    (exact_value(1.0 - epsilon / 2.0), exact_value(epsilon / 2.0))
}

// The softmax policy

/// SOFT-1: the chance of going right under the preferences (left, right).
pub fn softmax_prob_right(theta: [f64; 2]) -> f64 {
    // SOFT-3: with the larger preference taken off, no exponential can overflow.
    let larger = theta[LEFT].max(theta[RIGHT]);
    let [left, right] = theta.map(|preference| (preference - larger).exp());
    right / (left + right)
}

/// SOFT-2: the gradient of log π(action), as (left, right).
pub fn score_function(theta: [f64; 2], action: Action) -> [f64; 2] {
    let p = softmax_prob_right(theta);
    let mut score = [-(1.0 - p), -p];
    score[action] += 1.0;
    score
}

/// SOFT-4: always takes one draw, and a draw equal to p goes left.
fn sample_action(theta: [f64; 2], draw: &mut Draw) -> Action {
    Action::from(draw() < softmax_prob_right(theta))
}

// REINFORCE in the corridor

/// REIN-1: the return from each step.
pub fn discounted_returns(rewards: &[f64], gamma: f64) -> Vec<f64> {
    let mut returns = rewards.to_vec();
    let mut from_here = 0.0;
    for entry in returns.iter_mut().rev() {
        from_here = *entry + gamma * from_here;
        *entry = from_here;
    }
    returns
}

/// REIN-2: the actions and the rewards of one episode.
pub fn corridor_rollout(
    theta: [f64; 2],
    max_steps: usize,
    draw: &mut Draw,
) -> (Vec<Action>, Vec<f64>) {
    let mut actions = Vec::new();
    let mut rewards = Vec::new();
    let mut s = 0;
    for _ in 0..max_steps {
        let action = sample_action(theta, draw);
        let (s_next, reward, done) = corridor_step(s, action);
        actions.push(action);
        rewards.push(reward);
        if done {
            break;
        }
        s = s_next;
    }
    (actions, rewards)
}

/// REIN-3: θ and w after learning from an episode. For no baseline, pass 0 for `w` and `alpha_w`.
pub fn reinforce_update(
    mut theta: [f64; 2],
    mut w: f64,
    actions: &[Action],
    rewards: &[f64],
    alpha_theta: f64,
    alpha_w: f64,
) -> ([f64; 2], f64) {
    for (&action, step_return) in actions.iter().zip(discounted_returns(rewards, 1.0)) {
        let advantage = step_return - w;
        // REIN-4: π comes from the θ that the step before left, not the θ that played.
        let score = score_function(theta, action);
        for b in [LEFT, RIGHT] {
            theta[b] += alpha_theta * advantage * score[b];
        }
        w += alpha_w * advantage; // REIN-5: only after the advantage has been taken.
    }
    (theta, w)
}

/// REIN-6: each episode's total reward, and π(right) after its update.
pub fn reinforce_corridor(
    n_episodes: usize,
    alpha_theta: f64,
    alpha_w: f64,
    init_p_right: f64,
    max_steps: usize,
    draw: &mut Draw,
) -> (Vec<f64>, Vec<f64>) {
    let log_odds = (init_p_right / (1.0 - init_p_right)).ln();
    let mut theta = [-log_odds / 2.0, log_odds / 2.0];
    let mut w = 0.0;
    let mut totals = Vec::new();
    let mut p_right = Vec::new();
    for _ in 0..n_episodes {
        let (actions, rewards) = corridor_rollout(theta, max_steps, draw);
        (theta, w) = reinforce_update(theta, w, &actions, &rewards, alpha_theta, alpha_w);
        totals.push(rewards.iter().sum());
        p_right.push(softmax_prob_right(theta));
    }
    (totals, p_right)
}

// CartPole

/// (x, ẋ, θ, ω).
pub type State = [f64; 4];
/// What a policy sees of a [`State`].
pub type Observation = [f64; 4];

const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = 1.1;
const HALF_LENGTH: f64 = 0.5;
const POLE_MASS_LENGTH: f64 = 0.05;
const FORCE: f64 = 10.0;
const TAU: f64 = 0.02;
const X_LIMIT: f64 = 2.4;
/// CART-3: `12f64.to_radians()` may be one ulp larger.
const THETA_LIMIT: f64 = 12.0 * 2.0 * PI / 360.0;
const TIME_LIMIT: usize = 500;

/// The next state, the reward, and whether the step is terminated.
pub fn cartpole_step(state: State, action: Action) -> (State, f64, bool) {
    let [x, x_dot, theta, theta_dot] = state;
    let force = if action == RIGHT { FORCE } else { -FORCE };

    // CART-2
    let (sin, cos) = theta.sin_cos();
    let temp = (force + POLE_MASS_LENGTH * (theta_dot * theta_dot) * sin) / TOTAL_MASS;
    let effective_length = HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS);
    let theta_acc = (GRAVITY * sin - cos * temp) / effective_length;
    let x_acc = temp - POLE_MASS_LENGTH * theta_acc * cos / TOTAL_MASS;

    // CART-1: the positions go first, so that they move by the old velocities.
    let x = x + TAU * x_dot;
    let theta = theta + TAU * theta_dot;
    let x_dot = x_dot + TAU * x_acc;
    let theta_dot = theta_dot + TAU * theta_acc;

    // CART-3: a state on a limit has not failed. CART-4: the failing step pays too.
    let terminated = x.abs() > X_LIMIT || theta.abs() > THETA_LIMIT;
    ([x, x_dot, theta, theta_dot], 1.0, terminated)
}

/// CART-5: as [`cartpole_step`], after `elapsed` earlier steps, and then whether it is truncated.
pub fn cartpole_timed_step(
    state: State,
    action: Action,
    elapsed: usize,
) -> (State, f64, bool, bool) {
    let (next, reward, terminated) = cartpole_step(state, action);
    (next, reward, terminated, elapsed + 1 >= TIME_LIMIT)
}

/// CART-6: a start state.
pub fn cartpole_reset(draw: &mut Draw) -> State {
    [draw(), draw(), draw(), draw()].map(|u| -0.05 + 0.1 * u)
}

/// CART-7: the state, rounded to float32.
pub fn cartpole_observe(state: State) -> Observation {
    state.map(|component| f64::from(component as f32))
}

/// Plays one episode and returns its rewards. The policy is lent the stream, so that it can sample.
fn cartpole_episode(
    mut policy: impl FnMut(Observation, &mut Draw) -> Action,
    draw: &mut Draw,
) -> Vec<f64> {
    let mut state = cartpole_reset(draw);
    let mut rewards = Vec::new();
    loop {
        let action = policy(cartpole_observe(state), draw);
        // CART-7: the step starts from the state, not from the rounded observation.
        let (next, reward, terminated, truncated) =
            cartpole_timed_step(state, action, rewards.len());
        rewards.push(reward);
        if terminated || truncated {
            return rewards;
        }
        state = next;
    }
}

// The linear policy

fn dot(weights: &[f64], inputs: &[f64]) -> f64 {
    weights
        .iter()
        .zip(inputs)
        .map(|(weight, input)| weight * input)
        .sum()
}

/// POL-1: pushes right only above 0, so θ = 0 pushes left.
pub fn linear_policy(theta: &[f64], observation: &[f64]) -> Action {
    Action::from(dot(theta, observation) > 0.0)
}

/// POL-2: a linear policy's mean reward on CartPole.
pub fn evaluate_policy(theta: &[f64], n_episodes: usize, draw: &mut Draw) -> f64 {
    let total: f64 = (0..n_episodes)
        .flat_map(|_| cartpole_episode(|observation, _| linear_policy(theta, &observation), draw))
        .sum();
    total / n_episodes as f64
}

// The annealed search and the Metropolis search

/// ANN-2: a candidate around `centre`, with one draw for each coordinate.
fn perturb(centre: &[f64], alpha: f64, draw: &mut Draw) -> Vec<f64> {
    centre
        .iter()
        .map(|value| value + (draw() - 0.5) * alpha)
        .collect()
}

/// The best θ, its score and the final α. `score` is lent the stream, which it shares (ANN-6).
pub fn annealed_search(
    n_params: usize,
    n_iter: usize,
    mut alpha: f64,
    decay: f64,
    mut score: impl FnMut(&[f64], &mut Draw) -> f64,
    draw: &mut Draw,
) -> (Vec<f64>, f64, f64) {
    let mut best = vec![0.0; n_params];
    let mut best_score = score(&best, draw); // ANN-1: the score to beat, even if negative.

    // ANN-5: no score ends the search early.
    for _ in 0..n_iter {
        let candidate = perturb(&best, alpha, draw);
        let candidate_score = score(&candidate, draw);
        // ANN-3: a tie is rejected. ANN-4: α shrinks only on acceptance.
        if candidate_score > best_score {
            best = candidate;
            best_score = candidate_score;
            alpha *= decay;
        }
    }
    (best, best_score, alpha)
}

/// ANN-6: the best θ that the annealed search finds on CartPole.
pub fn simulated_annealing(
    n_iter: usize,
    n_eval_episodes: usize,
    alpha: f64,
    decay: f64,
    draw: &mut Draw,
) -> Vec<f64> {
    let score = |theta: &[f64], draw: &mut Draw| evaluate_policy(theta, n_eval_episodes, draw);
    let (best, _, _) = annealed_search(4, n_iter, alpha, decay, score, draw);
    best
}

/// MET-1: whether a candidate becomes the current point.
fn accepts(gain: f64, temperature: f64, draw: &mut Draw) -> bool {
    if temperature == 0.0 {
        return gain > 0.0;
    }
    let u = draw(); // Taken whatever the gain, so it must not sit behind the `||`.
    gain > 0.0 || u < (gain / temperature).exp()
}

/// As [`annealed_search`], but it moves from a current point that may be worse than the best.
pub fn metropolis_search(
    n_params: usize,
    n_iter: usize,
    mut alpha: f64,
    decay: f64,
    mut temperature: f64,
    cooling: f64,
    mut score: impl FnMut(&[f64], &mut Draw) -> f64,
    draw: &mut Draw,
) -> (Vec<f64>, f64, f64) {
    let mut best = vec![0.0; n_params];
    let mut best_score = score(&best, draw);
    let mut current = best.clone();
    let mut current_score = best_score;
    for _ in 0..n_iter {
        let candidate = perturb(&current, alpha, draw);
        let candidate_score = score(&candidate, draw);
        // MET-3: α follows the best point, not the current one.
        if candidate_score > best_score {
            best = candidate.clone();
            best_score = candidate_score;
            alpha *= decay;
        }
        if accepts(candidate_score - current_score, temperature, draw) {
            current = candidate;
            current_score = candidate_score;
        }
        temperature *= cooling; // MET-2: accepted or not.
    }
    (best, best_score, alpha)
}

/// MET-4: the best θ that the Metropolis search finds on CartPole.
pub fn metropolis_annealing(
    n_iter: usize,
    n_eval_episodes: usize,
    alpha: f64,
    decay: f64,
    temperature: f64,
    cooling: f64,
    draw: &mut Draw,
) -> Vec<f64> {
    let score = |theta: &[f64], draw: &mut Draw| evaluate_policy(theta, n_eval_episodes, draw);
    let (best, _, _) =
        metropolis_search(4, n_iter, alpha, decay, temperature, cooling, score, draw);
    best
}

// The cross-entropy method

/// CEM-1: the cosine half of Box–Muller. A draw can be 0 but never 1, hence the log of 1 − u.
pub fn standard_normal(draw: &mut Draw) -> f64 {
    let u = draw();
    let v = draw();
    (-2.0 * (1.0 - u).ln()).sqrt() * (2.0 * PI * v).cos()
}

/// CEM-2: one candidate. `sigma` holds standard deviations, and `extra` is a variance.
fn sample_candidate(mean: &[f64], sigma: &[f64], extra: f64, draw: &mut Draw) -> Vec<f64> {
    mean.iter()
        .zip(sigma)
        .map(|(mean, sigma)| mean + (sigma * sigma + extra).sqrt() * standard_normal(draw))
        .collect()
}

/// CEM-4: the mean and σ of one coordinate of the elites. Dividing by n allows a single elite.
fn refit(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values
        .iter()
        .map(|value| (value - mean) * (value - mean))
        .sum();
    (mean, (squares / count).sqrt())
}

/// The final mean and σ of each coordinate.
pub fn cross_entropy_search(
    n_params: usize,
    n_iter: usize,
    population: usize,
    n_elite: usize,
    deviation: f64,
    extra_deviation: f64,
    extra_iterations: f64,
    mut score: impl FnMut(&[f64], &mut Draw) -> f64,
    draw: &mut Draw,
) -> (Vec<f64>, Vec<f64>) {
    let mut mean = vec![0.0; n_params];
    let mut sigma = vec![deviation; n_params];
    for t in 0..n_iter {
        // CEM-5: this widens the sampling only, so it is never added into σ.
        let fade = (1.0 - t as f64 / extra_iterations).max(0.0);
        let extra = extra_deviation * extra_deviation * fade;

        // CEM-6: scoring takes draws too, so every candidate is drawn before any is scored.
        let candidates: Vec<_> = (0..population)
            .map(|_| sample_candidate(&mean, &sigma, extra, draw))
            .collect();
        let mut ranked: Vec<_> = candidates
            .iter()
            .map(|theta| (score(theta, draw), theta))
            .collect();

        // CEM-3: a stable sort keeps ties in the order drawn. `total_cmp` would split 0 from −0.
        ranked.sort_by(|(left, _), (right, _)| right.partial_cmp(left).expect("a score is NaN"));
        let elites = &ranked[..n_elite];
        for i in 0..n_params {
            let values: Vec<_> = elites.iter().map(|(_, theta)| theta[i]).collect();
            (mean[i], sigma[i]) = refit(&values);
        }
    }
    (mean, sigma)
}

/// CEM-6: the final mean on CartPole, with one episode for each candidate.
pub fn cross_entropy_method(
    n_iter: usize,
    population: usize,
    n_elite: usize,
    deviation: f64,
    extra_deviation: f64,
    extra_iterations: f64,
    draw: &mut Draw,
) -> Vec<f64> {
    let (mean, _) = cross_entropy_search(
        4,
        n_iter,
        population,
        n_elite,
        deviation,
        extra_deviation,
        extra_iterations,
        |theta, draw| evaluate_policy(theta, 1, draw),
        draw,
    );
    mean
}

// REINFORCE on CartPole

/// A row of weights for left, then a row for right.
pub type Weights = [[f64; 4]; 2];

fn preferences(theta: &Weights, observation: &Observation) -> [f64; 2] {
    theta.map(|row| dot(&row, observation))
}

/// PG-1: θ and w after learning from an episode.
pub fn reinforce_cartpole_update(
    mut theta: Weights,
    mut w: f64,
    observations: &[Observation],
    actions: &[Action],
    rewards: &[f64],
    alpha_theta: f64,
    alpha_w: f64,
    gamma: f64,
) -> (Weights, f64) {
    let returns = discounted_returns(rewards, gamma);
    let mut discount = 1.0; // PG-2: γᵗ, which scales the step of θ and not the step of w.
    for ((observation, &action), step_return) in observations.iter().zip(actions).zip(returns) {
        let advantage = step_return - w;
        // Taken before either row moves, since π depends on both.
        let score = score_function(preferences(&theta, observation), action);
        for b in [LEFT, RIGHT] {
            let step = alpha_theta * discount * advantage * score[b];
            for (weight, seen) in theta[b].iter_mut().zip(observation) {
                *weight += step * seen;
            }
        }
        w += alpha_w * advantage;
        discount *= gamma;
    }
    (theta, w)
}

/// PG-3: each episode's total reward, and the final θ.
pub fn reinforce_cartpole(
    n_episodes: usize,
    alpha_theta: f64,
    alpha_w: f64,
    gamma: f64,
    draw: &mut Draw,
) -> (Vec<f64>, Weights) {
    let mut theta = Weights::default();
    let mut w = 0.0;
    let mut totals = Vec::new();
    for _ in 0..n_episodes {
        let mut observations = Vec::new();
        let mut actions = Vec::new();
        let policy = |observation, draw: &mut Draw| {
            let action = sample_action(preferences(&theta, &observation), draw);
            observations.push(observation);
            actions.push(action);
            action
        };
        let rewards = cartpole_episode(policy, draw);
        totals.push(rewards.iter().sum());
        (theta, w) = reinforce_cartpole_update(
            theta,
            w,
            &observations,
            &actions,
            &rewards,
            alpha_theta,
            alpha_w,
            gamma,
        );
    }
    (totals, theta)
}
