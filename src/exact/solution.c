#include "algebra/calculus.h"
#include "algebra/simplify.h"
#include "exact/solver.h"

enum { MAX_DIMENSION = 64, MAX_TREE_SIZE = 20000 };

const char *skid_solution_kind_name(skid_solution_kind kind)
{
    static const char *const names[] = {"polynomial", "exponential", "elementary",
                                        "hyperbolic", "bessel",      "integral"};
    return names[kind];
}

static bool is_solved(const skid_solver *solver, int k)
{
    return solver->solution->formulas[k] != SKID_NONE;
}

static void find_dependencies(skid_solver *solver)
{
    const int n = solver->dimension;
    bool *reaches = solver->reaches;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            reaches[i * n + j] =
                skid_contains(solver->graph, solver->rates[i], solver->variables[j]);
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n && reaches[i * n + k]; j++)
                reaches[i * n + j] |= reaches[k * n + j];
}

static void replace_in_rates(skid_solver *solver, skid_expr symbol, skid_expr value)
{
    for (int k = 0; k < solver->dimension; k++) {
        const skid_expr rate = skid_replace(solver->graph, solver->rates[k], symbol, value);
        if (rate != solver->rates[k] && skid_tree_size(solver->graph, rate) < MAX_TREE_SIZE)
            solver->rates[k] = skid_simplify(solver->graph, rate);
        else
            solver->rates[k] = rate;
    }
}

/* The first variable still to do that waits for none outside its own block; -1 if there is none. */
static int next_leader(const skid_solver *solver, const bool done[])
{
    const int n = solver->dimension;
    for (int i = 0; i < n; i++) {
        bool ready = !done[i];
        for (int j = 0; j < n && ready; j++)
            ready = done[j] || !solver->reaches[i * n + j] || solver->reaches[j * n + i];
        if (ready)
            return i;
    }
    return -1;
}

static skid_block block_of(const skid_solver *solver, const bool included[])
{
    const int n = solver->dimension;
    skid_expr *room = SKID_NEW(solver->arena, skid_expr, 4 * n);
    skid_block block = {.members = SKID_NEW(solver->arena, int, n),
                        .variables = room,
                        .rates = room + n,
                        .starts = room + 2 * n,
                        .proposal = room + 3 * n};
    for (int k = 0; k < n; k++) {
        if (!included[k])
            continue;
        block.members[block.size] = k;
        block.variables[block.size] = solver->variables[k];
        block.rates[block.size] = solver->rates[k];
        block.starts[block.size++] = solver->solution->starts[k];
    }
    return block;
}

static bool vanishes_in_time(skid_solver *solver, const skid_block *block, skid_expr e)
{
    skid_exppoly sum;
    if (block->kind == SKID_KIND_EXPONENTIAL && skid_solver_exppoly(&sum, solver, e) &&
        sum.count == 0)
        return true;
    return skid_is_zero(solver->graph, skid_solver_expand(solver, e));
}

/* Substitutes the proposal into the block's equations and its start. */
static bool check(skid_solver *solver, const skid_block *block)
{
    skid_graph *graph = solver->graph;
    for (int k = 0; k < block->size; k++) {
        const skid_expr formula = skid_solver_expand(solver, block->proposal[k]);
        const skid_expr rate =
            skid_substitute(graph, block->rates[k], block->variables, block->proposal, block->size);
        skid_expr start = skid_replace(graph, formula, SKID_TIME, SKID_ZERO);
        if (block->identity.symbol != SKID_NONE)
            start = skid_replace(graph, start, block->identity.symbol, block->identity.value);
        if (!skid_is_zero(graph, skid_sub(graph, start, block->starts[k])) ||
            !vanishes_in_time(solver, block,
                              skid_sub(graph, skid_diff(graph, formula, SKID_TIME), rate))) {
            solver->obstacle = "a formula was found, but substituting it back did not prove it";
            return false;
        }
    }
    return true;
}

static skid_solution_kind kind_of_integral(skid_solver *solver, skid_expr formula)
{
    skid_exppoly sum;
    if (!skid_solver_exppoly(&sum, solver, formula))
        return SKID_KIND_ELEMENTARY;
    for (int k = 0; k < sum.count; k++)
        if (sum.terms[k].rate.re != SKID_ZERO || sum.terms[k].rate.im != SKID_ZERO)
            return SKID_KIND_EXPONENTIAL;
    return SKID_KIND_POLYNOMIAL;
}

static bool is_quadrature(const skid_solver *solver, const skid_block *block)
{
    return block->size == 1 && !solver->reaches[block->members[0] * (solver->dimension + 1)];
}

static bool propose_integral(skid_solver *solver, skid_block *block)
{
    const skid_expr integral = skid_solver_integrate(solver, block->rates[0]);
    if (integral == SKID_NONE)
        return false;
    block->proposal[0] = skid_add(solver->graph, block->starts[0], integral);
    block->proved = true;
    if (block->members[0] < solver->solution->system->reduced)
        block->kind = kind_of_integral(solver, integral);
    skid_solver_say(solver, integral == SKID_ZERO ? "%s is constant." : "%s is a quadrature.",
                    skid_block_names(solver, block));
    return true;
}

/* The largest part of the block that stays where it is if its variables have these values. */
static skid_block part_at_rest(const skid_solver *solver, const skid_block *block,
                               const skid_expr values[])
{
    bool *rests = SKID_NEW(solver->arena, bool, solver->dimension);
    skid_expr *to = SKID_COPY(solver->arena, values, block->size);
    for (int k = 0; k < block->size; k++)
        rests[block->members[k]] = true;
    for (int k = 0; k < block->size; k++) {
        if (!rests[block->members[k]] ||
            skid_is_zero(solver->graph, skid_substitute(solver->graph, block->rates[k],
                                                        block->variables, to, block->size)))
            continue;
        rests[block->members[k]] = false;
        to[k] = block->variables[k];
        k = -1;
    }
    return block_of(solver, rests);
}

static bool propose_rest(skid_solver *solver, skid_block *block)
{
    skid_block part = part_at_rest(solver, block, block->starts);
    if (part.size == 0)
        return false;
    *block = part;
    block->proposal = block->starts;
    block->proved = true;
    skid_solver_say(solver, "From this start %s %s constant.", skid_block_names(solver, block),
                    block->size == 1 ? "is" : "are");
    return true;
}

/* The block may shrink to the part that has a proposal. */
static bool propose(skid_solver *solver, skid_block *block)
{
    static bool (*const methods[])(skid_solver *, skid_block *) = {
        propose_rest, skid_block_linear, skid_block_riccati, skid_block_tanh};
    solver->obstacle = NULL;
    if (is_quadrature(solver, block))
        return propose_integral(solver, block);
    for (int k = 0; k < SKID_COUNT(methods); k++) {
        if (methods[k](solver, block))
            return block->proved || check(solver, block);
        if (solver->regime->degenerate != SKID_NONE)
            break;
    }
    return false;
}

static void accept(skid_solver *solver, const skid_block *block)
{
    skid_solution *solution = solver->solution;
    if (block->members[0] < solution->system->reduced && block->kind > solution->kind)
        solution->kind = block->kind;
    for (int k = 0; k < block->size; k++) {
        const skid_expr formula = skid_solver_expand(solver, block->proposal[k]);
        solution->readable[block->members[k]] = block->proposal[k];
        solution->formulas[block->members[k]] = formula;
        if (!skid_contains(solver->graph, formula, SKID_TIME)) {
            solver->rates[block->members[k]] = SKID_ZERO;
            replace_in_rates(solver, block->variables[k], formula);
        }
    }
    find_dependencies(solver);
}

/* Whether what has no closed form can be done without. */
static bool leave_open(skid_solver *solver, const skid_block *block, bool has_inputs)
{
    skid_solution *solution = solver->solution;
    const int k = block->members[0], reduced = solution->system->reduced;
    if (!has_inputs || !is_quadrature(solver, block))
        return k >= reduced;
    for (int i = 0; i < reduced; i++)
        if (solver->reaches[i * solver->dimension + k]) {
            solver->obstacle = "others depend on it, and its integral has no closed form";
            return false;
        }
    solution->readable[k] = block->rates[0];
    solution->integrands[k] = skid_solver_expand(solver, block->rates[0]);
    if (k < reduced)
        solution->kind = SKID_KIND_INTEGRAL;
    skid_solver_say(solver, "%s is left as an integral.", skid_block_names(solver, block));
    return true;
}

/* Returns false, with the block, at the first that is needed and resists. */
static bool solve_blocks(skid_block *block, skid_solver *solver)
{
    const int n = solver->dimension;
    bool done[MAX_DIMENSION] = {0}, included[MAX_DIMENSION];
    for (int count = 0, leader; (leader = next_leader(solver, done)) >= 0;) {
        bool has_inputs = true;
        for (int j = 0; j < n; j++) {
            included[j] = j == leader || (!done[j] && solver->reaches[leader * n + j]);
            has_inputs &= included[j] || !solver->reaches[leader * n + j] || is_solved(solver, j);
        }
        *block = block_of(solver, included);
        const bool found = has_inputs && propose(solver, block);
        if (solver->regime->degenerate != SKID_NONE)
            return false;
        if (found && !solver->ring.failed)
            accept(solver, block);
        else if (!leave_open(solver, block, has_inputs))
            return false;
        solver->ring.failed = false;
        for (int k = 0; k < block->size; k++) {
            done[block->members[k]] = true;
            solver->solution->order[count++] = block->members[k];
        }
    }
    return true;
}

static void begin(skid_solver *solver, skid_arena *arena, skid_solution *solution)
{
    const skid_system *system = solution->system;
    skid_graph *graph = system->graph;
    skid_arena *kept = skid_graph_arena(graph);
    const int n = system->dimension;
    *solution = (skid_solution){.system = system,
                                .formulas = SKID_NEW(kept, skid_expr, n),
                                .integrands = SKID_NEW(kept, skid_expr, n),
                                .starts = SKID_NEW(kept, skid_expr, n),
                                .readable = SKID_NEW(kept, skid_expr, n),
                                .order = SKID_NEW(kept, int, n),
                                .pin_count = solution->pin_count,
                                .pins = solution->pins,
                                .regime = solution->regime};
    solution->regime.conditions = NULL;
    solution->regime.condition_count = 0;
    solution->regime.degenerate = SKID_NONE;
    *solver = (skid_solver){.graph = graph,
                            .arena = arena,
                            .solution = solution,
                            .regime = &solution->regime,
                            .ring = {graph, arena, SKID_TIME, &solution->regime, false},
                            .dimension = n,
                            .variables = system->variables,
                            .rates = SKID_COPY(arena, system->rates, n),
                            .reaches = SKID_NEW(arena, bool, (size_t)n *(size_t)n)};
    for (int k = 0; k < n; k++) {
        solution->starts[k] = skid_symbol_start(graph, system->variables[k]);
        if (skid_tree_size(graph, solver->rates[k]) < MAX_TREE_SIZE)
            solver->rates[k] = skid_simplify(graph, solver->rates[k]);
    }
    for (int p = 0; p < solution->pin_count; p++) {
        const skid_binding *pin = &solution->pins[p];
        replace_in_rates(solver, pin->symbol, pin->value);
        skid_substitute_all(solution->starts, graph, solution->starts, n, &pin->symbol, &pin->value,
                            1);
        skid_regime_defined(solver->regime, pin->value);
    }
    find_dependencies(solver);
}

static void add_pin(skid_solution *solution, skid_binding pin)
{
    skid_graph *graph = solution->system->graph;
    for (int k = 0; k < solution->pin_count; k++)
        solution->pins[k].value = skid_simplify(
            graph, skid_replace(graph, solution->pins[k].value, pin.symbol, pin.value));
    SKID_APPEND(skid_graph_arena(graph), solution->pins, solution->pin_count, pin);
}

/* Pins the symbols of the block that are 0 at the values in use; returns whether there were any. */
static bool pin_zeros(skid_solver *solver, const skid_block *block)
{
    skid_graph *graph = solver->graph;
    skid_expr *written = SKID_NEW(solver->arena, skid_expr, 2 * block->size), *symbols;
    for (int k = 0; k < block->size; k++) {
        written[2 * k] = block->starts[k];
        written[2 * k + 1] = skid_solver_expand(solver, block->rates[k]);
    }
    const int before = solver->solution->pin_count;
    const int count =
        skid_find_nodes(&symbols, solver->arena, graph, written, 2 * block->size, SKID_OP_SYMBOL);
    for (int k = 0; k < count; k++)
        if (skid_is_zero(graph, skid_regime_value(solver->regime, symbols[k])))
            add_pin(solver->solution, (skid_binding){symbols[k], SKID_ZERO});
    return solver->solution->pin_count > before;
}

/* Marks the regime as degenerate if part of the block is at rest only at the values in use. */
static void look_for_rest(skid_solver *solver, const skid_block *block)
{
    skid_regime *regime = solver->regime;
    skid_block valued = *block;
    valued.rates = SKID_NEW(solver->arena, skid_expr, block->size);
    skid_expr *values = SKID_NEW(solver->arena, skid_expr, block->size);
    for (int k = 0; k < block->size; k++) {
        valued.rates[k] = skid_regime_value(regime, block->rates[k]);
        values[k] = skid_regime_value(regime, block->starts[k]);
    }
    const skid_block part = part_at_rest(solver, &valued, values);
    for (int k = 0; k < part.size; k++)
        skid_regime_nonzero(regime, skid_substitute(solver->graph, part.rates[k], part.variables,
                                                    part.starts, part.size));
}

/* A block that resists in general may yield at special values.  Returns whether there is a more
 * special case to try. */
static bool specialise(skid_solver *solver, const skid_block *block)
{
    if (solver->regime->degenerate == SKID_NONE) {
        if (pin_zeros(solver, block))
            return true;
        look_for_rest(solver, block);
    }
    skid_binding pin;
    if (solver->regime->degenerate == SKID_NONE || !skid_regime_pin(&pin, solver->regime))
        return false;
    add_pin(solver->solution, pin);
    return true;
}

static skid_status refuse(const skid_solver *solver, const skid_block *block, const char *obstacle,
                          skid_diag *diag)
{
    skid_diag_record(diag, (skid_span){0}, "no closed form was found for %s: %s",
                     skid_block_names(solver, block),
                     obstacle           ? obstacle
                     : block->size == 1 ? "its equation is nonlinear, and of no known kind"
                                        : "their equations are nonlinear, and of no known kind");
    skid_diag_help(diag, "'skid run' integrates the motion, with proven digits under --digits");
    return SKID_CANNOT;
}

skid_status skid_solution_find(const skid_solution **solution, const skid_system *system,
                               skid_diag *diag)
{
    if (system->dimension > MAX_DIMENSION)
        return skid_diag_cannot(diag, "closed forms are sought for at most %d variables, not %d",
                                MAX_DIMENSION, system->dimension);
    skid_solution *found = SKID_NEW(skid_graph_arena(system->graph), skid_solution, 1);
    found->system = system;
    found->regime = skid_regime_new(system->graph, system);
    skid_status status = SKID_OK;
    for (bool again = true; again;) {
        skid_arena arena = {0};
        skid_solver solver;
        skid_block block = {0};
        begin(&solver, &arena, found);
        const bool solved = solve_blocks(&block, &solver);
        again = !solved && specialise(&solver, &block);
        if (!solved && !again)
            status =
                refuse(&solver, &block,
                       solver.ring.failed ? "the formulas grow too large" : solver.obstacle, diag);
        skid_arena_clear(&arena);
    }
    *solution = status == SKID_OK ? found : NULL;
    return status;
}
