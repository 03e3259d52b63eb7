#include "stability/forces.h"

#include "algebra/calculus.h"
#include "algebra/matrix.h"
#include "algebra/sign.h"

enum { MAX_INERTIA_SIZE = 4 };

/* Square matrices of one size. */
typedef struct {
    skid_graph *graph;
    skid_arena *arena;
    int n;
} squares;

static skid_expr *product(const squares *s, const skid_expr a[], const skid_expr b[])
{
    return skid_matrix_product(s->arena, s->graph, a, b, s->n, s->n, s->n);
}

static skid_expr *transposed(const squares *s, const skid_expr a[])
{
    return skid_matrix_transpose(s->arena, a, s->n, s->n);
}

/* a + b or a - b */
static skid_expr *combined(const squares *s, skid_op op, const skid_expr a[], const skid_expr b[])
{
    skid_expr *result = SKID_NEW(s->arena, skid_expr, s->n * s->n);
    for (int k = 0; k < s->n * s->n; k++)
        result[k] = skid_apply(s->graph, op, a[k], b[k]);
    return result;
}

static skid_expr *block(const squares *s, const skid_linear *linear, const int rows[],
                        const int columns[])
{
    skid_expr *result = SKID_NEW(s->arena, skid_expr, s->n * s->n);
    for (int k = 0; k < s->n * s->n; k++)
        result[k] = linear->matrix[rows[k / s->n] * linear->size + columns[k % s->n]];
    return result;
}

/* The places of the free variables of one kind; returns how many. */
static int free_of_kind(int **places, const skid_steady *steady, const skid_linear *linear,
                        skid_variable_kind kind)
{
    int count = 0;
    *places = SKID_NEW(skid_graph_arena(steady->graph), int, linear->size);
    for (int k = 0; k < linear->size; k++)
        if (steady->model->system->kinds[linear->free[k]] == kind)
            (*places)[count++] = k;
    return count;
}

/* The second derivatives of the kinetic energy along the tangents of the free speeds. */
static skid_expr *inertia(const squares *s, const skid_steady *steady, const skid_linear *linear,
                          const int speeds[])
{
    const int n = steady->dimension;
    skid_expr *gradient = SKID_NEW(s->arena, skid_expr, n);
    skid_expr *tangents = SKID_NEW(s->arena, skid_expr, s->n * n);
    skid_expr *momenta, *hessian = SKID_NEW(s->arena, skid_expr, s->n * s->n);
    for (int k = 0; k < s->n * n; k++)
        tangents[k] = linear->basis[k % n * linear->size + speeds[k / n]];
    skid_gradient(gradient, s->graph, steady->kinetic, steady->variables, n);
    momenta = skid_matrix_product(s->arena, s->graph, tangents, gradient, s->n, n, 1);
    for (int k = 0; k < s->n; k++)
        skid_derive_all(hessian + k * s->n, s->graph, momenta, s->n, steady->variables,
                        tangents + k * n, n);
    hessian = skid_steady_at(steady, hessian, s->n * s->n);
    skid_simplify_together(hessian, s->graph, s->n * s->n);
    return hessian;
}

/* From q' = D q + B u and u' = E q + F u, with u = B^-1 (q' - D q):
 * q'' = (D + B F B^-1) q' + (B E - B F B^-1 D) q. */
static skid_matrices from_lagrangian(const skid_steady *steady, const skid_linear *linear)
{
    int *q, *u;
    const squares s = {steady->graph, skid_graph_arena(steady->graph),
                       free_of_kind(&q, steady, linear, SKID_VARIABLE_COORDINATE)};
    if (s.n != free_of_kind(&u, steady, linear, SKID_VARIABLE_SPEED) || 2 * s.n != linear->size)
        return (skid_matrices){0};
    const skid_expr *d = block(&s, linear, q, q), *b = block(&s, linear, q, u);
    skid_expr *inverse = SKID_NEW(s.arena, skid_expr, s.n * s.n);
    if (!skid_matrix_invert(inverse, s.graph, b, s.n))
        return (skid_matrices){0};
    const skid_expr *turned = product(&s, product(&s, b, block(&s, linear, u, u)), inverse);
    const skid_expr *by_rate = combined(&s, SKID_OP_ADD, d, turned);
    const skid_expr *by_place =
        combined(&s, SKID_OP_SUB, product(&s, turned, d), product(&s, b, block(&s, linear, u, q)));
    skid_matrices m = {.size = s.n, .coordinates = SKID_NEW(s.arena, skid_expr, s.n)};
    for (int k = 0; k < s.n; k++)
        m.coordinates[k] = steady->variables[linear->free[q[k]]];
    m.mass =
        product(&s, product(&s, transposed(&s, inverse), inertia(&s, steady, linear, u)), inverse);
    m.damping =
        combined(&s, SKID_OP_SUB, skid_zeros(s.arena, s.n * s.n), product(&s, m.mass, by_rate));
    m.stiffness = product(&s, m.mass, by_place);
    return m;
}

/* The variable whose rate is called so, or SKID_NONE. */
static skid_expr integral_of(const skid_steady *steady, skid_expr rate)
{
    for (int k = 0; k < steady->dimension; k++)
        if (skid_symbol_rate(steady->graph, steady->variables[k]) == rate)
            return steady->variables[k];
    return SKID_NONE;
}

/* An equation may have been typed with either sign; the one with positive mass is taken. */
static void orient_rows(skid_matrices *m, skid_graph *graph)
{
    skid_expr *all[] = {m->mass, m->damping, m->stiffness};
    for (int i = 0; i < m->size; i++) {
        if (skid_sign(graph, m->mass[i * m->size + i]) != SKID_SIGN_NEGATIVE)
            continue;
        for (int k = 0; k < 3 * m->size; k++) {
            skid_expr *entry = &all[k % 3][i * m->size + k / 3];
            *entry = skid_neg(graph, *entry);
        }
    }
}

static skid_matrices from_equations(const skid_steady *steady)
{
    skid_graph *graph = steady->graph;
    skid_arena *arena = skid_graph_arena(graph);
    const int n = steady->model->ode_count;
    const skid_expr *highest = steady->model->ode_highest;
    skid_matrices m = {.size = n, .coordinates = SKID_NEW(arena, skid_expr, n)};
    skid_expr *rates = SKID_NEW(arena, skid_expr, n);
    for (int k = 0; k < n; k++) {
        rates[k] = integral_of(steady, highest[k]);
        m.coordinates[k] = rates[k] == SKID_NONE ? SKID_NONE : integral_of(steady, rates[k]);
        if (m.coordinates[k] == SKID_NONE)
            return (skid_matrices){0};
    }
    const skid_expr *by[] = {highest, rates, m.coordinates};
    skid_expr **results[] = {&m.mass, &m.damping, &m.stiffness};
    for (int k = 0; k < 3; k++) {
        *results[k] = skid_steady_jacobian(steady, steady->ode_residuals, n, by[k], n);
        skid_substitute_all(*results[k], graph, *results[k], n * n, highest, skid_zeros(arena, n),
                            n);
    }
    orient_rows(&m, graph);
    return m;
}

skid_matrices skid_matrices_find(const skid_steady *steady, const skid_linear *linear)
{
    skid_graph *graph = steady->graph;
    const skid_matrices m =
        steady->kinetic == SKID_NONE ? from_equations(steady) : from_lagrangian(steady, linear);
    skid_expr *all[] = {m.mass, m.damping, m.stiffness};
    for (int k = 0; k < 3 && m.size > 0; k++) {
        const bool simplified = skid_simplify_together(all[k], graph, m.size * m.size);
        for (int j = 0; j < m.size * m.size; j++)
            if (all[k][j] == SKID_UNDEFINED ||
                (!simplified && !skid_is_constant(graph, all[k][j])) ||
                skid_contains(graph, all[k][j], SKID_TIME))
                return (skid_matrices){0};
    }
    return m;
}

skid_expr skid_inertia_determinant(const skid_steady *steady, const skid_linear *linear)
{
    int *speeds;
    const squares s = {steady->graph, skid_graph_arena(steady->graph),
                       free_of_kind(&speeds, steady, linear, SKID_VARIABLE_SPEED)};
    if (steady->kinetic == SKID_NONE || s.n == 0 || s.n > MAX_INERTIA_SIZE)
        return SKID_ONE;
    const skid_expr determinant =
        skid_matrix_determinant(s.graph, inertia(&s, steady, linear, speeds), s.n);
    /* A declared kinetic energy may be wrong: it is believed only if the values bear it out. */
    const skid_signs signs =
        skid_sign(s.graph, skid_values_apply(s.graph, steady->values, determinant));
    return determinant != SKID_UNDEFINED && (signs & SKID_SIGN_POSITIVE) ? determinant : SKID_ONE;
}

/* The eigenvalues are real, so Descartes' rule of signs counts the positive ones exactly. */
static skid_signature signature_of(const squares *s, const skid_expr matrix[])
{
    const skid_polynomial p = skid_polynomial_characteristic(s->graph, matrix, s->n);
    skid_signature result = {.known = true};
    skid_signs last = SKID_SIGN_POSITIVE;
    for (int k = s->n - 1; k >= 0; k--) {
        if (skid_is_zero(s->graph, p.coefficients[k])) {
            result.zero++;
            continue;
        }
        const skid_signs signs = skid_sign(s->graph, p.coefficients[k]);
        if (signs != SKID_SIGN_POSITIVE && signs != SKID_SIGN_NEGATIVE)
            return (skid_signature){0};
        result.zero = 0;
        result.positive += signs != last;
        last = signs;
    }
    result.negative = s->n - result.zero - result.positive;
    return result;
}

static bool is_zero_matrix(const squares *s, const skid_expr matrix[])
{
    for (int k = 0; k < s->n * s->n; k++)
        if (!skid_is_zero(s->graph, matrix[k]))
            return false;
    return true;
}

static skid_expr *twice_part(const squares *s, skid_op op, const skid_expr matrix[])
{
    return combined(s, op, matrix, transposed(s, matrix));
}

skid_forces skid_forces_classify(skid_graph *graph, const skid_matrices *m)
{
    skid_arena arena = {0};
    const squares s = {graph, &arena, m->size};
    const skid_expr *damping = twice_part(&s, SKID_OP_ADD, m->damping);
    const skid_expr *stiffness = twice_part(&s, SKID_OP_ADD, m->stiffness);
    const skid_forces forces = {
        .mass_is_definite = is_zero_matrix(&s, twice_part(&s, SKID_OP_SUB, m->mass)) &&
                            signature_of(&s, m->mass).positive == s.n,
        .damped = !is_zero_matrix(&s, damping),
        .gyroscopic = !is_zero_matrix(&s, twice_part(&s, SKID_OP_SUB, m->damping)),
        .potential = !is_zero_matrix(&s, stiffness),
        .circulatory = !is_zero_matrix(&s, twice_part(&s, SKID_OP_SUB, m->stiffness)),
        .damping = signature_of(&s, damping),
        .stiffness = signature_of(&s, stiffness),
    };
    skid_arena_clear(&arena);
    return forces;
}

skid_theorem skid_forces_theorem(const skid_forces *forces)
{
    const skid_signature g = forces->damping, c = forces->stiffness;
    if (!forces->mass_is_definite)
        return SKID_THEOREM_NONE;
    if (forces->circulatory)
        return SKID_THEOREM_CIRCULATORY;
    if (!g.known || !c.known || g.negative > 0)
        return SKID_THEOREM_NONE;
    if (c.negative == 0 && c.zero > 0)
        return SKID_THEOREM_THRESHOLD;
    if (c.negative == 0)
        return g.zero == 0 ? SKID_THEOREM_ASYMPTOTIC : SKID_THEOREM_MINIMUM;
    if (g.zero == 0)
        return SKID_THEOREM_COUNTED;
    return c.negative % 2 && c.zero == 0 ? SKID_THEOREM_ODD : SKID_THEOREM_GYROSCOPIC;
}
