#include "exact/solver.h"

#include "algebra/calculus.h"
#include "base/text.h"

skid_expr skid_solver_expand(const skid_solver *solver, skid_expr e)
{
    const skid_solution *solution = solver->solution;
    for (int k = solution->name_count - 1; k >= 0; k--)
        e = skid_replace(solver->graph, e, solution->names[k].symbol, solution->names[k].value);
    skid_expr *known = SKID_NEW(solver->arena, skid_expr, solver->dimension);
    for (int k = 0; k < solver->dimension; k++)
        known[k] =
            solution->formulas[k] != SKID_NONE ? solution->formulas[k] : solver->variables[k];
    return skid_substitute(solver->graph, e, solver->variables, known, solver->dimension);
}

bool skid_solver_varies(const skid_solver *solver, skid_expr e)
{
    return skid_contains(solver->graph, e, SKID_TIME) ||
           skid_contains_any(solver->graph, e, solver->variables, solver->dimension);
}

bool skid_solver_exppoly(skid_exppoly *result, skid_solver *solver, skid_expr e)
{
    skid_graph *graph = solver->graph;
    e = skid_solver_expand(solver, e);
    return !skid_contains_any(graph, e, solver->variables, solver->dimension) &&
           skid_exppoly_from(result, &solver->ring, e);
}

static bool is_named(const skid_solution *solution, skid_expr symbol)
{
    for (int k = 0; k < solution->name_count; k++)
        if (solution->names[k].symbol == symbol)
            return true;
    return false;
}

skid_expr skid_solver_name(skid_solver *solver, const char *name, skid_expr value)
{
    skid_graph *graph = solver->graph;
    skid_solution *solution = solver->solution;
    if (skid_op_arity(skid_op_of(graph, value)) == 0)
        return value;
    const skid_symbol_kind kind =
        skid_solver_varies(solver, value) ? SKID_SYMBOL_VARIABLE : SKID_SYMBOL_START;
    skid_expr symbol = skid_symbol_own(graph, name, kind);
    for (int k = 2; is_named(solution, symbol); k++)
        symbol = skid_symbol_own(graph, skid_arena_printf(solver->arena, "%s_%d", name, k), kind);
    SKID_APPEND(skid_graph_arena(graph), solution->names, solution->name_count,
                (skid_binding){symbol, value});
    return symbol;
}

static void add_step(skid_solver *solver, skid_route_step step)
{
    SKID_APPEND(skid_graph_arena(solver->graph), solver->solution->steps,
                solver->solution->step_count, step);
}

void skid_solver_say(skid_solver *solver, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *words = skid_text_vformat(skid_graph_arena(solver->graph), format, arguments);
    va_end(arguments);
    add_step(solver, (skid_route_step){words, SKID_NONE, SKID_NONE});
}

void skid_solver_show(skid_solver *solver, skid_expr left, skid_expr right)
{
    if (left != right)
        add_step(solver, (skid_route_step){NULL, left, right});
}

void skid_solver_guard(skid_solver *solver, skid_expr formula)
{
    formula = skid_solver_expand(solver, formula);
    if (skid_contains(solver->graph, formula, SKID_TIME))
        SKID_APPEND(skid_graph_arena(solver->graph), solver->solution->guards,
                    solver->solution->guard_count, formula);
}

const char *skid_block_names(const skid_solver *solver, const skid_block *block)
{
    enum { MOST = 6 };
    skid_text text = {0};
    for (int k = 0; k < block->size && k < MOST; k++) {
        skid_text_add(&text, k == 0 ? "" : k == block->size - 1 ? " and " : ", ");
        skid_text_add(&text, skid_symbol_of(solver->graph, block->variables[k])->name);
    }
    if (block->size > MOST)
        skid_text_printf(&text, " and %d more", block->size - MOST);
    return skid_text_finish(solver->arena, &text);
}
