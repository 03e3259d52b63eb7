/* Blocks that are linear in their own variables. */
#include "algebra/calculus.h"
#include "algebra/matrix.h"
#include "algebra/simplify.h"
#include "exact/linear.h"
#include "exact/solver.h"

enum { MAX_SIZE = 12 };

static void explain_constant(skid_solver *solver, const skid_block *block, const skid_expr matrix[],
                             const skid_complex eigenvalues[], bool forced)
{
    skid_graph *graph = solver->graph;
    const char *names = skid_block_names(solver, block);
    if (block->size == 1) {
        skid_solver_say(solver, "The equation of %s is linear, with a constant coefficient%s.",
                        names, forced ? " and a forcing term" : "");
        return;
    }
    const skid_expr xi = skid_symbol_own(graph, "xi", SKID_SYMBOL_VARIABLE);
    skid_solver_say(solver,
                    "The equations of %s are linear, with constant coefficients%s. Their "
                    "characteristic equation and its roots are",
                    names, forced ? " and forcing terms" : "");
    skid_solver_show(solver, skid_linear_polynomial(graph, matrix, block->size, xi), SKID_ZERO);
    for (int k = 0; k < block->size; k++)
        skid_solver_show(solver,
                         skid_symbol_own(graph, skid_arena_printf(solver->arena, "xi_%d", k + 1),
                                         SKID_SYMBOL_PARAMETER),
                         skid_complex_display(graph, eigenvalues[k]));
}

static bool solve_constant(skid_solver *solver, skid_block *block, const skid_expr matrix[],
                           const skid_expr forcing[])
{
    const int size = block->size;
    skid_exppoly drive[MAX_SIZE], y[MAX_SIZE];
    skid_complex eigenvalues[MAX_SIZE];
    bool forced = false;
    for (int k = 0; k < size; k++) {
        if (!skid_solver_exppoly(&drive[k], solver, forcing[k])) {
            solver->obstacle = "their forcing is not a sum of exponentials";
            return false;
        }
        forced |= drive[k].count > 0;
    }
    if (!skid_linear_eigenvalues(eigenvalues, solver->regime, matrix, size)) {
        solver->obstacle = "the roots of their characteristic equation are not square roots";
        return false;
    }
    if (!skid_linear_solve(y, &solver->ring, matrix, eigenvalues, drive, block->starts, size))
        return false;
    for (int k = 0; k < size; k++)
        block->proposal[k] = skid_exppoly_formula(&solver->ring, y[k]);
    block->kind = SKID_KIND_EXPONENTIAL;
    explain_constant(solver, block, matrix, eigenvalues, forced);
    return true;
}

/* exp(e), with its logarithms as powers. */
static skid_expr exponentiate(skid_solver *solver, skid_expr e)
{
    skid_graph *graph = solver->graph;
    const skid_expr mark = skid_symbol_dummy(graph, 0);
    skid_expr *logarithms, product = SKID_ONE;
    const int count = skid_find_nodes(&logarithms, solver->arena, graph, &e, 1, SKID_OP_LOG);
    for (int k = 0; k < count; k++) {
        const skid_expr power = skid_simplify(
            graph, skid_diff(graph, skid_replace(graph, e, logarithms[k], mark), mark));
        if (skid_solver_varies(solver, power) || skid_contains(graph, power, mark))
            continue;
        product = skid_mul(graph, product, skid_pow(graph, skid_left(graph, logarithms[k]), power));
        e = skid_replace(graph, e, logarithms[k], SKID_ZERO);
    }
    return skid_mul(graph, product, skid_call(graph, SKID_OP_EXP, e));
}

/* z' = rate z + forcing, for one real variable or two as one complex one: an integrating factor. */
static bool solve_by_factor(skid_solver *solver, skid_block *block, skid_complex rate,
                            skid_complex forcing)
{
    skid_graph *graph = solver->graph;
    const skid_expr growth = skid_solver_integrate(solver, rate.re);
    const skid_expr turn = skid_solver_integrate(solver, rate.im);
    if (growth == SKID_NONE || turn == SKID_NONE) {
        solver->obstacle = "the integrating factor has no closed form";
        return false;
    }
    const skid_expr size = exponentiate(solver, growth);
    const skid_complex direction = skid_complex_turn(graph, turn);
    const skid_complex push = skid_complex_mul(graph, forcing, skid_complex_conj(graph, direction));
    skid_expr sum[2] = {push.re, push.im};
    for (int k = 0; k < block->size; k++) {
        sum[k] = skid_solver_integrate(solver, skid_simplify(graph, skid_div(graph, sum[k], size)));
        if (sum[k] == SKID_NONE) {
            solver->obstacle = "the response to the forcing has no closed form";
            return false;
        }
        sum[k] = skid_add(graph, block->starts[k], sum[k]);
    }
    const skid_complex z = skid_complex_mul(graph, (skid_complex){sum[0], sum[1]}, direction);
    for (int k = 0; k < block->size; k++)
        block->proposal[k] = skid_mul(graph, k ? z.im : z.re, size);
    block->kind = SKID_KIND_ELEMENTARY;
    skid_solver_say(solver,
                    block->size == 1
                        ? "The equation of %s is linear, and has an integrating factor."
                        : "As one complex variable, %s obey a linear equation that has an "
                          "integrating factor.",
                    skid_block_names(solver, block));
    return true;
}

static bool solve_varying(skid_solver *solver, skid_block *block, const skid_expr matrix[],
                          const skid_expr forcing[])
{
    skid_graph *graph = solver->graph;
    if (block->size == 1)
        return solve_by_factor(solver, block, skid_complex_real(matrix[0]),
                               skid_complex_real(forcing[0]));
    solver->obstacle = "they are linear, but their coefficients vary";
    if (block->size > 2)
        return false;
    if (matrix[0] == matrix[3] && skid_is_zero(graph, skid_add(graph, matrix[1], matrix[2])))
        return solve_by_factor(solver, block, (skid_complex){matrix[0], matrix[2]},
                               (skid_complex){forcing[0], forcing[1]});
    if (forcing[0] != SKID_ZERO || forcing[1] != SKID_ZERO) {
        solver->obstacle = "they are linear, but both forced and with coefficients that vary";
        return false;
    }
    return skid_block_bessel(solver, block, matrix);
}

bool skid_block_linear(skid_solver *solver, skid_block *block)
{
    skid_graph *graph = solver->graph;
    const int size = block->size;
    if (size > MAX_SIZE) {
        solver->obstacle = "more than 12 of them are coupled";
        return false;
    }
    skid_expr matrix[MAX_SIZE * MAX_SIZE], forcing[MAX_SIZE];
    skid_jacobian(matrix, graph, block->rates, size, block->variables, size);
    bool constant = true;
    for (int k = 0; k < size * size; k++) {
        if (skid_depends(graph, matrix[k], block->variables, size))
            return false;
        matrix[k] = skid_simplify(graph, matrix[k]);
        constant &= !skid_solver_varies(solver, matrix[k]);
    }
    skid_substitute_all(forcing, graph, block->rates, size, block->variables,
                        skid_zeros(solver->arena, size), size);
    for (int k = 0; k < size; k++)
        forcing[k] = skid_simplify(graph, forcing[k]);
    if (constant && solve_constant(solver, block, matrix, forcing))
        return true;
    return (!constant || size == 1) && solver->regime->degenerate == SKID_NONE &&
           solve_varying(solver, block, matrix, forcing);
}
