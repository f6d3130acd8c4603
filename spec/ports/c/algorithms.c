#include "algorithms.h"

#include <stdlib.h>
#include <string.h>
#include <tgmath.h> /* exp, sin and the rest follow the type of their argument */

/* A bare 0.1 is a double, and would pull a float32 build's arithmetic up to float64. */
#define REAL(constant) ((real)(constant))

/* Lists */

static void *resize(void *memory, size_t count, size_t size) {
  memory = realloc(memory, count * size);
  if (!memory) {
    abort();
  }
  return memory;
}

void push(List *list, real value) {
  if (list->length == list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    list->at = resize(list->at, list->capacity, sizeof *list->at);
  }
  list->at[list->length] = value;
  list->length++;
}

void append(List *list, List values) {
  for (int i = 0; i < values.length; i++) {
    push(list, values.at[i]);
  }
}

static void copy(List *list, List values) {
  list->length = 0;
  append(list, values);
}

static void fill(List *list, int length, real value) {
  list->length = 0;
  while (list->length < length) {
    push(list, value);
  }
}

static real sum(List list) {
  real total = 0;
  for (int i = 0; i < list.length; i++) {
    total += list.at[i];
  }
  return total;
}

static real dot(const real *left, const real *right, int length) {
  real total = 0;
  for (int i = 0; i < length; i++) {
    total += left[i] * right[i];
  }
  return total;
}

/* Randomness */

real splitmix64(Rng *rng) {
  rng->state += 0x9e3779b97f4a7c15;
  uint64_t mixed = rng->state;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  mixed ^= mixed >> 31;
  /* Keep only as many bits as a real holds: rounding more of them could give 1. */
  const int bits = sizeof(real) == sizeof(float) ? 24 : 53;
  return (real)(mixed >> (64 - bits)) / (real)(UINT64_C(1) << bits);
}

static real draw(Rng *rng) {
  return rng->draw(rng);
}

real standard_normal(Rng *rng) {
  /* CEM-1: u comes before v, and C leaves the order of calls within one expression open. */
  real u = draw(rng);
  real v = draw(rng);
  return sqrt(-2 * log(1 - u)) * cos(2 * REAL(3.141592653589793) * v);
}

/* The short corridor */

enum { GOAL = 3 };

void corridor_step(int s, int a, Move *move) {
  static const int next[3][2] = {{0, 1}, {2, 0}, {1, GOAL}}; /* COR-1: cell 1 is switched */
  move->s_next = next[s][a];
  move->reward = -1; /* COR-2 */
  move->done = move->s_next == GOAL;
}

real exact_value(real p) {
  if (p == 0 || p == 1) {
    return -INFINITY; /* COR-4 */
  }
  return -2 * (2 - p) / (p * (1 - p)); /* COR-3; the closed form also holds near the ends (COR-5) */
}

void optimal_policy(real *p, real *value) {
  *p = 2 - sqrt(REAL(2)); /* COR-6 */
  *value = exact_value(*p);
}

void epsilon_greedy_values(real epsilon, real *mostly_right, real *mostly_left) {
  *mostly_right = exact_value(1 - epsilon / 2); /* COR-7 */
  *mostly_left = exact_value(epsilon / 2);
}

/* The softmax policy */

real softmax_prob_right(const real theta[2]) {
  real larger = fmax(theta[LEFT], theta[RIGHT]); /* SOFT-3: no exponent above 0, so no overflow */
  real left = exp(theta[LEFT] - larger);
  real right = exp(theta[RIGHT] - larger);
  return right / (left + right); /* SOFT-1 */
}

void score_function(const real theta[2], int action, real score[2]) {
  real p = softmax_prob_right(theta);
  score[LEFT] = (action == LEFT) - (1 - p); /* SOFT-2 */
  score[RIGHT] = (action == RIGHT) - p;
}

static int sample_action(const real theta[2], Rng *rng) {
  return draw(rng) < softmax_prob_right(theta) ? RIGHT : LEFT; /* SOFT-4: a tie goes left */
}

/* REINFORCE in the corridor */

void discounted_returns(List rewards, real gamma, List *returns) {
  copy(returns, rewards);
  for (int t = rewards.length - 2; t >= 0; t--) {
    returns->at[t] += gamma * returns->at[t + 1]; /* REIN-1 */
  }
}

void corridor_rollout(const real theta[2], int max_steps, Rng *rng, List *actions, List *rewards) {
  Move move = {.s_next = 0, .done = false};
  actions->length = 0;
  rewards->length = 0;
  for (int t = 0; t < max_steps && !move.done; t++) { /* REIN-2 */
    int action = sample_action(theta, rng);
    corridor_step(move.s_next, action, &move);
    push(actions, action);
    push(rewards, move.reward);
  }
}

void reinforce_update(real theta[2], real *w, List actions, List rewards, real alpha_theta,
                      real alpha_w) {
  List returns = {0};
  discounted_returns(rewards, 1, &returns);
  for (int t = 0; t < returns.length; t++) {
    real advantage = returns.at[t] - *w;
    real score[2];
    score_function(theta, (int)actions.at[t], score); /* REIN-4: from the latest theta */
    for (int b = LEFT; b <= RIGHT; b++) {
      theta[b] += alpha_theta * advantage * score[b]; /* REIN-3 */
    }
    *w += alpha_w * advantage; /* REIN-5 */
  }
  free(returns.at);
}

void reinforce_corridor(int n_episodes, real alpha_theta, real alpha_w, real init_p_right,
                        int max_steps, Rng *rng, List *totals, List *p_right) {
  real log_odds = log(init_p_right / (1 - init_p_right));
  real theta[2] = {-log_odds / 2, log_odds / 2};
  real w = 0;
  List actions = {0};
  List rewards = {0};
  totals->length = 0;
  p_right->length = 0;
  for (int episode = 0; episode < n_episodes; episode++) { /* REIN-6: capped episodes count too */
    corridor_rollout(theta, max_steps, rng, &actions, &rewards);
    reinforce_update(theta, &w, actions, rewards, alpha_theta, alpha_w);
    push(totals, sum(rewards));
    push(p_right, softmax_prob_right(theta));
  }
  free(actions.at);
  free(rewards.at);
}

/* CartPole */

void cartpole_step(real state[4], int action, Step *step) {
  const real gravity = REAL(9.8);
  const real pole_mass = REAL(0.1);
  const real total_mass = REAL(1.1);
  const real half_length = REAL(0.5);
  const real pole_moment = REAL(0.05);
  const real tau = REAL(0.02);
  const real x_limit = REAL(2.4);
  const real theta_limit = REAL(0.20943951023931953);

  real x = state[0];
  real x_dot = state[1];
  real theta = state[2];
  real theta_dot = state[3];
  real force = action == RIGHT ? 10 : -10;
  real sine = sin(theta);
  real cosine = cos(theta);

  /* CART-2 */
  real temp = (force + pole_moment * (theta_dot * theta_dot) * sine) / total_mass;
  real effective_length = half_length * (REAL(4) / 3 - pole_mass * (cosine * cosine) / total_mass);
  real theta_acc = (gravity * sine - cosine * temp) / effective_length;
  real x_acc = temp - pole_moment * theta_acc * cosine / total_mass;

  state[0] = x + tau * x_dot; /* CART-1: positions move by the old velocities */
  state[1] = x_dot + tau * x_acc;
  state[2] = theta + tau * theta_dot;
  state[3] = theta_dot + tau * theta_acc;
  bool failed = fabs(state[0]) > x_limit || fabs(state[2]) > theta_limit; /* CART-3 */
  *step = (Step){.reward = 1, .terminated = failed}; /* CART-4: the failing step pays too */
}

void cartpole_timed_step(real state[4], int action, int elapsed, Step *step) {
  cartpole_step(state, action, step);
  step->truncated = elapsed + 1 >= 500; /* CART-5: whether or not the step failed */
}

void cartpole_reset(Rng *rng, real state[4]) {
  for (int i = 0; i < 4; i++) {
    state[i] = REAL(-0.05) + REAL(0.1) * draw(rng); /* CART-6 */
  }
}

void cartpole_observe(const real state[4], real observation[4]) {
  for (int i = 0; i < 4; i++) {
    observation[i] = (float)state[i]; /* CART-7: in either precision */
  }
}

/* The linear policy */

int linear_policy(const real *theta, const real *observation, int length) {
  return dot(theta, observation, length) > 0 ? RIGHT : LEFT; /* POL-1: a sum of 0 goes left */
}

real evaluate_policy(const real theta[4], int n_episodes, Rng *rng) {
  real total = 0;
  for (int episode = 0; episode < n_episodes; episode++) { /* POL-2 */
    real state[4];
    Step step = {0};
    cartpole_reset(rng, state);
    for (int t = 0; !step.terminated && !step.truncated; t++) {
      real observation[4];
      cartpole_observe(state, observation);
      int action = linear_policy(theta, observation, 4);
      cartpole_timed_step(state, action, t, &step);
      total += step.reward;
    }
  }
  return total / n_episodes;
}

/* The context of cartpole_score. Resets share the search's stream of draws (ANN-6). */
typedef struct {
  int n_episodes;
  Rng *rng;
} Evaluation;

static real cartpole_score(List theta, void *context) {
  Evaluation *evaluation = context;
  return evaluate_policy(theta.at, evaluation->n_episodes, evaluation->rng);
}

/* The annealed and Metropolis searches */

static bool accepts(real gain, real temperature, Rng *rng) {
  if (temperature == 0) {
    return gain > 0;
  }
  real u = draw(rng); /* MET-1: taken whatever the gain, so not inside the || */
  return gain > 0 || u < exp(gain / temperature);
}

void metropolis_search(int n_params, int n_iter, real *alpha, real decay, real temperature,
                       real cooling, Scorer *score, void *context, Rng *rng, List *best_theta,
                       real *best_score) {
  List current = {0};
  List candidate = {0};
  fill(&current, n_params, 0);
  real current_score = score(current, context); /* ANN-1: before any noise is drawn */
  copy(best_theta, current);
  *best_score = current_score;
  for (int t = 0; t < n_iter; t++) { /* ANN-5: no early stop */
    copy(&candidate, current);
    for (int i = 0; i < n_params; i++) {
      candidate.at[i] += (draw(rng) - REAL(0.5)) * *alpha; /* ANN-2 */
    }
    real candidate_score = score(candidate, context);
    if (candidate_score > *best_score) { /* ANN-3, ANN-4, MET-3: only a new best shrinks the step */
      copy(best_theta, candidate);
      *best_score = candidate_score;
      *alpha *= decay;
    }
    if (accepts(candidate_score - current_score, temperature, rng)) {
      copy(&current, candidate);
      current_score = candidate_score;
    }
    temperature *= cooling; /* MET-2 */
  }
  free(current.at);
  free(candidate.at);
}

/* MET-1: at temperature 0 the Metropolis search is exactly the annealed search, draws included. */
void annealed_search(int n_params, int n_iter, real *alpha, real decay, Scorer *score,
                     void *context, Rng *rng, List *best_theta, real *best_score) {
  metropolis_search(n_params, n_iter, alpha, decay, 0, 0, score, context, rng, best_theta,
                    best_score);
}

void metropolis_annealing(int n_iter, int n_eval_episodes, real alpha, real decay, real temperature,
                          real cooling, Rng *rng, real theta[4]) {
  Evaluation evaluation = {n_eval_episodes, rng}; /* MET-4 */
  List best = {0};
  real best_score;
  metropolis_search(4, n_iter, &alpha, decay, temperature, cooling, cartpole_score, &evaluation,
                    rng, &best, &best_score);
  memcpy(theta, best.at, 4 * sizeof *theta);
  free(best.at);
}

void simulated_annealing(int n_iter, int n_eval_episodes, real alpha, real decay, Rng *rng,
                         real theta[4]) {
  metropolis_annealing(n_iter, n_eval_episodes, alpha, decay, 0, 0, rng, theta); /* ANN-6 */
}

/* The cross-entropy method */

typedef struct {
  List theta;
  real score;
  int index;
} Candidate;

static int best_first(const void *left, const void *right) {
  const Candidate *first = left;
  const Candidate *second = right;
  if (first->score != second->score) {
    return first->score > second->score ? -1 : 1;
  }
  /* CEM-3: the earlier wins a tie, and qsort need not be stable. */
  return first->index - second->index;
}

static void refit(const Candidate *elites, int n_elite, List *mean, List *sigma) {
  for (int i = 0; i < mean->length; i++) {
    real total = 0;
    for (int k = 0; k < n_elite; k++) {
      total += elites[k].theta.at[i];
    }
    mean->at[i] = total / n_elite;
    real squares = 0;
    for (int k = 0; k < n_elite; k++) {
      real gap = elites[k].theta.at[i] - mean->at[i];
      squares += gap * gap;
    }
    sigma->at[i] = sqrt(squares / n_elite); /* CEM-4: n, not n - 1 */
  }
}

void cross_entropy_search(int n_params, int n_iter, int population, int n_elite, real deviation,
                          real extra_deviation, real extra_iterations, Scorer *score, void *context,
                          Rng *rng, List *mean, List *sigma) {
  Candidate *candidates = resize(NULL, population, sizeof *candidates);
  for (int k = 0; k < population; k++) {
    candidates[k] = (Candidate){0};
  }
  fill(mean, n_params, 0);
  fill(sigma, n_params, deviation);
  for (int t = 0; t < n_iter; t++) {
    /* CEM-5: this widens the sampling only, and never enters sigma. */
    real extra = extra_deviation * extra_deviation * fmax(1 - t / extra_iterations, REAL(0));
    for (int k = 0; k < population; k++) {
      candidates[k].index = k;
      copy(&candidates[k].theta, *mean);
      for (int i = 0; i < n_params; i++) { /* CEM-2 */
        real spread = sqrt(sigma->at[i] * sigma->at[i] + extra);
        candidates[k].theta.at[i] += spread * standard_normal(rng);
      }
    }
    /* CEM-6: scoring may take draws, so it waits until every candidate has been drawn. */
    for (int k = 0; k < population; k++) {
      candidates[k].score = score(candidates[k].theta, context);
    }
    qsort(candidates, population, sizeof *candidates, best_first);
    refit(candidates, n_elite, mean, sigma);
  }
  for (int k = 0; k < population; k++) {
    free(candidates[k].theta.at);
  }
  free(candidates);
}

void cross_entropy_method(int n_iter, int population, int n_elite, real deviation,
                          real extra_deviation, real extra_iterations, Rng *rng, real theta[4]) {
  Evaluation evaluation = {1, rng}; /* CEM-6: one episode for each candidate */
  List mean = {0};
  List sigma = {0};
  cross_entropy_search(4, n_iter, population, n_elite, deviation, extra_deviation, extra_iterations,
                       cartpole_score, &evaluation, rng, &mean, &sigma);
  memcpy(theta, mean.at, 4 * sizeof *theta);
  free(mean.at);
  free(sigma.at);
}

/* REINFORCE on CartPole */

static void get_preferences(const real theta[8], const real observation[4], real preferences[2]) {
  for (int b = LEFT; b <= RIGHT; b++) {
    preferences[b] = dot(&theta[4 * b], observation, 4);
  }
}

void reinforce_cartpole_update(real theta[8], real *w, List observations, List actions,
                               List rewards, real alpha_theta, real alpha_w, real gamma) {
  List returns = {0};
  discounted_returns(rewards, gamma, &returns);
  real discount = 1;
  for (int t = 0; t < returns.length; t++) { /* PG-1 */
    const real *observation = &observations.at[4 * t];
    real advantage = returns.at[t] - *w;
    real preferences[2];
    get_preferences(theta, observation, preferences);
    real score[2];
    score_function(preferences, (int)actions.at[t], score);
    for (int b = LEFT; b <= RIGHT; b++) {
      for (int i = 0; i < 4; i++) {
        theta[4 * b + i] += alpha_theta * discount * advantage * score[b] * observation[i];
      }
    }
    *w += alpha_w * advantage; /* PG-2: the discount scales the step of theta, not of w */
    discount *= gamma;
  }
  free(returns.at);
}

void reinforce_cartpole(int n_episodes, real alpha_theta, real alpha_w, real gamma, Rng *rng,
                        List *totals, real theta[8]) {
  List observations = {0};
  List actions = {0};
  List rewards = {0};
  real w = 0;
  for (int i = 0; i < 8; i++) {
    theta[i] = 0;
  }
  totals->length = 0;
  for (int episode = 0; episode < n_episodes; episode++) { /* PG-3 */
    real state[4];
    Step step = {0};
    observations.length = 0;
    actions.length = 0;
    rewards.length = 0;
    cartpole_reset(rng, state);
    for (int t = 0; !step.terminated && !step.truncated; t++) {
      real observation[4];
      cartpole_observe(state, observation);
      real preferences[2];
      get_preferences(theta, observation, preferences);
      int action = sample_action(preferences, rng);
      cartpole_timed_step(state, action, t, &step);
      for (int i = 0; i < 4; i++) {
        push(&observations, observation[i]);
      }
      push(&actions, action);
      push(&rewards, step.reward);
    }
    push(totals, sum(rewards));
    reinforce_cartpole_update(theta, &w, observations, actions, rewards, alpha_theta, alpha_w,
                              gamma);
  }
  free(observations.at);
  free(actions.at);
  free(rewards.at);
}
