#include "simulate/slips.h"

#include <math.h>

#include "algebra/calculus.h"
#include "algebra/number.h"
#include "algebra/sign.h"

/* How good a pivot is; 0 if it may vanish. */
static double pivot_merit(skid_graph *graph, skid_expr pivot, skid_expr speed)
{
    if (skid_is_constant(graph, pivot))
        return fabs(skid_value_double(graph, pivot));
    if (skid_sign_as_written(graph, pivot) & SKID_SIGN_ZERO)
        return 0;
    return skid_contains(graph, pivot, speed) ? 0 : 1;
}

/* The index of the speed, among those not yet replaced, to solve the slip for; or -1. */
static int choose_speed(skid_expr *pivot, const skid_system *chart, const skid_system *system,
                        skid_expr slip)
{
    skid_arena scratch = {0};
    skid_expr *gradient = SKID_NEW(&scratch, skid_expr, system->reduced);
    skid_gradient(gradient, system->graph, slip, system->variables, system->reduced);
    int best = -1;
    double best_merit = 0;
    for (int k = system->reduced - 1; k >= 0; k--) {
        if (system->kinds[k] != SKID_VARIABLE_SPEED || chart->variables[k] != system->variables[k])
            continue;
        const double merit = pivot_merit(system->graph, gradient[k], system->variables[k]);
        if (merit > 4 * best_merit) {
            best = k;
            best_merit = merit;
            *pivot = gradient[k];
        }
    }
    skid_arena_clear(&scratch);
    return best;
}

skid_slip_chart skid_slip_chart_make(const skid_system *system, const skid_expr slips[], int count)
{
    skid_graph *graph = system->graph;
    skid_arena *arena = skid_graph_arena(graph);
    const int n = system->dimension;
    skid_system *chart = skid_system_new(graph, n, system);
    chart->reduced = system->reduced;
    chart->variables = SKID_COPY(arena, system->variables, n);
    skid_expr *forward = SKID_COPY(arena, system->variables, n);

    /* from[k] is to[k] in the new variables: first the old variables, then the slips themselves,
     * which are replaced whole so that they are never computed as differences. */
    skid_expr *from = SKID_NEW(arena, skid_expr, n + count);
    skid_expr *to = SKID_NEW(arena, skid_expr, n + count);
    int pairs = n;
    for (int k = 0; k < n; k++)
        from[k] = to[k] = system->variables[k];

    for (int j = 0; j < count; j++) {
        const bool negated = skid_op_of(graph, slips[j]) == SKID_OP_NEG;
        const skid_expr slip = negated ? skid_left(graph, slips[j]) : slips[j];
        const skid_expr so_far = skid_substitute(graph, slip, from, to, pairs);
        skid_expr pivot = SKID_ONE;
        const int k = choose_speed(&pivot, chart, system, so_far);
        if (k < 0)
            continue;
        const skid_expr speed = system->variables[k];
        const skid_expr symbol = skid_symbol_dummy(graph, j);
        const skid_expr rest = skid_replace(graph, so_far, speed, SKID_ZERO);
        const skid_expr solved = skid_div(graph, skid_sub(graph, symbol, rest), pivot);
        skid_substitute_all(to, graph, to, n, &speed, &solved, 1);
        chart->variables[k] = symbol;
        forward[k] = slip;
        if (slip != speed) {
            from[pairs] = slip;
            to[pairs++] = symbol;
        }
    }

    skid_expr *moving = SKID_NEW(arena, skid_expr, n + 1);
    skid_expr *rates = SKID_NEW(arena, skid_expr, n + 1);
    for (int k = 0; k <= n; k++) {
        moving[k] = k < n ? system->variables[k] : SKID_TIME;
        rates[k] = k < n ? system->rates[k] : SKID_ONE;
    }
    skid_derive_all(chart->rates, graph, forward, n, moving, rates, n + 1);
    skid_substitute_all(chart->rates, graph, chart->rates, n, from, to, pairs);
    return (skid_slip_chart){chart, forward, to};
}
