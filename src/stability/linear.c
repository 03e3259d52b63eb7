#include "stability/linear.h"

#include "algebra/calculus.h"
#include "algebra/matrix.h"
#include "algebra/print.h"
#include "stability/family.h"

/* Of a coefficient with parameters, written out. */
enum { MAX_COEFFICIENT_SIZE = 100000 };

bool skid_simplify_together(skid_expr formulas[], skid_graph *graph, int count)
{
    bool numbers = true;
    for (int k = 0; k < count; k++)
        numbers = numbers && skid_number_of(graph, formulas[k]);
    if (numbers)
        return true;
    skid_arena arena = {0};
    skid_normal *normal = skid_normal_new(&arena, graph, formulas, count, SKID_BUDGET_USUAL);
    fmpz_mpoly_q_struct *forms = skid_ring_vector(&arena, count, skid_normal_ring(normal));
    for (int k = 0; k < count; k++)
        skid_normal_from(forms + k, formulas[k], normal);
    const bool done = !skid_normal_failed(normal);
    for (int k = 0; done && k < count; k++)
        formulas[k] = skid_normal_to(forms + k, normal);
    skid_arena_clear(&arena);
    return done;
}

static skid_status require_derivatives(const skid_expr entries[], int count, skid_diag *diag)
{
    for (int k = 0; k < count; k++)
        if (entries[k] == SKID_UNDEFINED)
            return skid_diag_cannot(diag, "the equations have no derivative at the steady point, "
                                          "so there is no linearisation");
    return SKID_OK;
}

/* The reduced variables with the speeds first, so that a constraint on speeds removes a speed. */
static int *speeds_first(const skid_steady *steady)
{
    const skid_variable_kind *kinds = steady->model->system->kinds;
    int *order = SKID_NEW(skid_graph_arena(steady->graph), int, steady->dimension), count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int k = steady->dimension - 1; k >= 0; k--)
            if ((kinds[k] == SKID_VARIABLE_SPEED) == (pass == 0))
                order[count++] = k;
    return order;
}

/* The tangent space of the invariants, as a graph over some of the variables. */
static skid_status find_tangents(skid_linear *linear, const skid_steady *steady, skid_diag *diag)
{
    skid_graph *graph = steady->graph;
    skid_arena *arena = skid_graph_arena(graph);
    const int n = steady->dimension, rows = steady->invariant_count, *order = speeds_first(steady);
    skid_expr *symbols = SKID_NEW(arena, skid_expr, n);
    int *column_of = SKID_NEW(arena, int, n), *pivots = SKID_NEW(arena, int, rows);
    for (int j = 0; j < n; j++) {
        symbols[j] = steady->variables[order[j]];
        column_of[order[j]] = j;
    }
    skid_expr *gradients = skid_steady_jacobian(steady, steady->equations + n, rows, symbols, n);
    SKID_TRY(require_derivatives(gradients, rows * n, diag));
    const int least = steady->unknown_count > 0 ? skid_steady_rank(steady, gradients, rows, n) : -1;
    const int rank = skid_matrix_reduce(gradients, pivots, graph, rows, n, n);
    if (rank < 0 || (least >= 0 && least != rank))
        return skid_diag_cannot(diag, "cannot decide which constraints are independent at the "
                                      "steady point");
    bool *dependent = SKID_NEW(arena, bool, n);
    for (int r = 0; r < rank; r++)
        dependent[order[pivots[r]]] = true;
    const int size = linear->size = n - rank;
    linear->free = SKID_NEW(arena, int, size);
    linear->basis = skid_zeros(arena, n * size);
    for (int k = 0, j = 0; k < n; k++) {
        if (dependent[k])
            continue;
        linear->basis[k * size + j] = SKID_ONE;
        for (int r = 0; r < rank; r++)
            linear->basis[order[pivots[r]] * size + j] =
                skid_neg(graph, gradients[r * n + column_of[k]]);
        linear->free[j++] = k;
    }
    return SKID_OK;
}

static skid_status require_autonomy(skid_linear *linear, const skid_steady *steady, skid_diag *diag)
{
    skid_graph *graph = steady->graph;
    const skid_expr time = SKID_TIME;
    for (int k = 0; k < linear->size * linear->size; k++) {
        if (skid_is_constant(graph, linear->matrix[k]))
            continue;
        if (skid_depends(graph, linear->matrix[k], &time, 1)) {
            skid_diag_record(diag, (skid_span){0},
                             "the linearisation depends on time, through %s, so no roots decide "
                             "its stability",
                             skid_show(graph, linear->matrix[k]));
            skid_diag_help(diag, "write the model in a frame that moves with the drive, or watch a "
                                 "small disturbance with 'skid run'");
            return SKID_CANNOT;
        }
        linear->matrix[k] = skid_replace(graph, linear->matrix[k], time, SKID_ZERO);
    }
    return SKID_OK;
}

static skid_status too_large(skid_diag *diag)
{
    skid_diag_record(diag, (skid_span){0},
                     "the characteristic polynomial is too large to be written as a formula");
    skid_diag_help(diag, "give more of the parameters values with --set, or ask for a table, as "
                         "in: --vary NAME=LO:HI:N");
    return SKID_CANNOT;
}

skid_status skid_linearise(skid_linear *linear, const skid_steady *steady, skid_diag *diag)
{
    skid_graph *graph = steady->graph;
    skid_arena *arena = skid_graph_arena(graph);
    SKID_TRY(find_tangents(linear, steady, diag));
    const int n = steady->dimension, size = linear->size;
    skid_expr *rates = SKID_NEW(arena, skid_expr, size);
    for (int k = 0; k < size; k++)
        rates[k] = steady->equations[linear->free[k]];
    const skid_expr *jacobian = skid_steady_jacobian(steady, rates, size, steady->variables, n);
    SKID_TRY(require_derivatives(jacobian, size * n, diag));
    linear->matrix = skid_matrix_product(arena, graph, jacobian, linear->basis, size, n, size);
    const bool simplified = skid_simplify_together(linear->matrix, graph, size * size);
    SKID_TRY(require_autonomy(linear, steady, diag));
    for (int k = 0; k < size * size; k++)
        if (!simplified && !skid_is_constant(graph, linear->matrix[k]))
            return too_large(diag);

    const skid_polynomial p = skid_polynomial_characteristic(graph, linear->matrix, size);
    for (int k = 0; k < size; k++)
        if (!skid_is_constant(graph, p.coefficients[k]) &&
            skid_tree_size(graph, p.coefficients[k]) > MAX_COEFFICIENT_SIZE)
            return too_large(diag);
    const bool regular = skid_steady_zero_test(steady, p.coefficients[0]) == SKID_NOT_ZERO;
    linear->neutral = regular ? 0 : skid_family_dimension(steady);
    linear->polynomial = skid_polynomial_shift(p, FLINT_MIN(linear->neutral, size));
    return SKID_OK;
}
