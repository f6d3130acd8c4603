/* The algorithms of rlref in C11. Ids such as COR-1 name the clauses that define them.
 * Arguments are taken to be valid. Results go to the pointers at the end of each signature. */
#ifndef ALGORITHMS_H
#define ALGORITHMS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef FLOAT32
typedef float real;
#else
typedef double real;
#endif

enum { LEFT, RIGHT };

/* A list that grows. Start it as {0}, and free(list.at) when done. A function that takes a List *
 * for its result replaces the contents. Running out of memory aborts. */
typedef struct {
  real *at;
  int length;
  int capacity;
} List;

void push(List *list, real value);
void append(List *list, List values);

/* A stream of draws, uniform on [0, 1). {splitmix64, seed} is a good one. */
typedef struct Rng {
  real (*draw)(struct Rng *self);
  uint64_t state;
} Rng;

real splitmix64(Rng *rng);
real standard_normal(Rng *rng);

/* The short corridor (COR) */

typedef struct {
  int s_next;
  real reward;
  bool done;
} Move;

void corridor_step(int s, int a, Move *move);
real exact_value(real p);
void optimal_policy(real *p, real *value);
void epsilon_greedy_values(real epsilon, real *mostly_right, real *mostly_left);

/* The softmax policy (SOFT). Pairs are indexed by LEFT and RIGHT. */

real softmax_prob_right(const real theta[2]);
void score_function(const real theta[2], int action, real score[2]);

/* REINFORCE in the corridor (REIN). For no baseline, pass w = alpha_w = 0. */

void discounted_returns(List rewards, real gamma, List *returns);
void corridor_rollout(const real theta[2], int max_steps, Rng *rng, List *actions, List *rewards);
/* Updates theta and w in place. */
void reinforce_update(real theta[2], real *w, List actions, List rewards, real alpha_theta,
                      real alpha_w);
void reinforce_corridor(int n_episodes, real alpha_theta, real alpha_w, real init_p_right,
                        int max_steps, Rng *rng, List *totals, List *p_right);

/* CartPole (CART). A state is (x, x_dot, theta, theta_dot), and a step changes it in place. */

typedef struct {
  real reward;
  bool terminated;
  bool truncated;
} Step;

void cartpole_step(real state[4], int action, Step *step);
void cartpole_timed_step(real state[4], int action, int elapsed, Step *step);
void cartpole_reset(Rng *rng, real state[4]);
void cartpole_observe(const real state[4], real observation[4]);

/* The linear policy (POL) */

int linear_policy(const real *theta, const real *observation, int length);
real evaluate_policy(const real theta[4], int n_episodes, Rng *rng);

/* Searches (ANN, MET, CEM). Each maximises score(theta, context). */

typedef real Scorer(List theta, void *context);

/* These two leave the final step size in *alpha. */
void annealed_search(int n_params, int n_iter, real *alpha, real decay, Scorer *score,
                     void *context, Rng *rng, List *best_theta, real *best_score);
void metropolis_search(int n_params, int n_iter, real *alpha, real decay, real temperature,
                       real cooling, Scorer *score, void *context, Rng *rng, List *best_theta,
                       real *best_score);
void cross_entropy_search(int n_params, int n_iter, int population, int n_elite, real deviation,
                          real extra_deviation, real extra_iterations, Scorer *score, void *context,
                          Rng *rng, List *mean, List *sigma);

/* The same searches, for a linear policy on CartPole */

void simulated_annealing(int n_iter, int n_eval_episodes, real alpha, real decay, Rng *rng,
                         real theta[4]);
void metropolis_annealing(int n_iter, int n_eval_episodes, real alpha, real decay, real temperature,
                          real cooling, Rng *rng, real theta[4]);
void cross_entropy_method(int n_iter, int population, int n_elite, real deviation,
                          real extra_deviation, real extra_iterations, Rng *rng, real theta[4]);

/* REINFORCE on CartPole (PG). theta is a row of four for left, then a row of four for right. */

/* Updates theta and w in place. Observations are flat, four to a step. */
void reinforce_cartpole_update(real theta[8], real *w, List observations, List actions,
                               List rewards, real alpha_theta, real alpha_w, real gamma);
void reinforce_cartpole(int n_episodes, real alpha_theta, real alpha_w, real gamma, Rng *rng,
                        List *totals, real theta[8]);

#endif
