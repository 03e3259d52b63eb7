#include "exact/linear.h"

#include "algebra/calculus.h"
#include "algebra/matrix.h"
#include "algebra/simplify.h"

/* The square roots of a real e are root and -root. */
static bool real_root(skid_complex *root, skid_regime *regime, skid_expr e)
{
    const int sign = skid_regime_sign(regime, e);
    if (sign >= 0)
        *root = skid_complex_real(sign ? skid_regime_root(regime, e) : SKID_ZERO);
    else
        *root = (skid_complex){SKID_ZERO, skid_regime_root(regime, skid_neg(regime->graph, e))};
    return regime->degenerate == SKID_NONE;
}

static bool complex_root(skid_complex *root, skid_regime *regime, skid_complex z)
{
    skid_graph *graph = regime->graph;
    if (z.im == SKID_ZERO)
        return real_root(root, regime, z.re);
    const skid_expr size =
        skid_call(graph, SKID_OP_SQRT, skid_simplify(graph, skid_complex_dot(graph, z, z)));
    root->re = skid_regime_root(regime, skid_scale(graph, skid_add(graph, size, z.re), 1, 2));
    root->im = skid_div(graph, z.im, skid_scale(graph, root->re, 2, 1));
    return true;
}

static void around(skid_complex roots[2], skid_graph *graph, skid_expr centre, skid_complex offset)
{
    roots[0] = skid_complex_add(graph, skid_complex_real(centre), offset);
    roots[1] = skid_complex_sub(graph, skid_complex_real(centre), offset);
}

/* The roots of c0 + c1 s + c2 s^2. */
static bool quadratic_roots(skid_complex roots[2], skid_regime *regime, skid_expr c0, skid_expr c1,
                            skid_expr c2)
{
    skid_graph *graph = regime->graph;
    const skid_expr centre = skid_div(graph, c1, skid_scale(graph, c2, -2, 1));
    const skid_expr square =
        skid_sub(graph, skid_pow_si(graph, centre, 2), skid_div(graph, c0, c2));
    skid_complex offset;
    if (!real_root(&offset, regime, skid_simplify(graph, square)))
        return false;
    around(roots, graph, centre, offset);
    return true;
}

/* A quartic that is even about the mean of its roots, as that of two coupled oscillators is. */
static bool even_quartic_roots(skid_complex roots[4], skid_arena *arena, skid_regime *regime,
                               skid_expr quartic, skid_expr s, const skid_expr c[5])
{
    skid_graph *graph = regime->graph;
    const skid_expr centre = skid_div(graph, c[3], skid_scale(graph, c[4], -4, 1));
    const skid_expr shifted = skid_replace(graph, quartic, s, skid_add(graph, s, centre));
    skid_expr *d;
    skid_complex squares[2], first, second;
    if (skid_coefficients(&d, arena, graph, shifted, s) != 5 || d[1] != SKID_ZERO ||
        !quadratic_roots(squares, regime, d[0], d[2], d[4]) ||
        !complex_root(&first, regime, squares[0]))
        return false;
    if (squares[0].im != SKID_ZERO)
        second = skid_complex_conj(graph, first);
    else if (!real_root(&second, regime, squares[1].re))
        return false;
    around(roots, graph, centre, first);
    around(roots + 2, graph, centre, second);
    return true;
}

/* Returns the degree, or -1. */
static int factor_roots(skid_complex roots[4], skid_arena *arena, skid_regime *regime,
                        skid_expr factor, skid_expr s)
{
    skid_graph *graph = regime->graph;
    skid_expr *c;
    switch (skid_coefficients(&c, arena, graph, factor, s) - 1) {
    case 0:
        return 0;
    case 1:
        roots[0] = skid_complex_real(skid_neg(graph, skid_div(graph, c[0], c[1])));
        return 1;
    case 2:
        return quadratic_roots(roots, regime, c[0], c[1], c[2]) ? 2 : -1;
    case 4:
        return even_quartic_roots(roots, arena, regime, factor, s, c) ? 4 : -1;
    default:
        return -1;
    }
}

skid_expr skid_linear_polynomial(skid_graph *graph, const skid_expr matrix[], int size, skid_expr s)
{
    skid_arena arena = {0};
    skid_expr *c = SKID_NEW(&arena, skid_expr, size + 1), sum = SKID_ZERO;
    skid_matrix_charpoly(c, graph, matrix, size);
    for (int k = size; k >= 0; k--)
        sum = skid_addmul(graph, sum, c[k], skid_pow_si(graph, s, k));
    skid_arena_clear(&arena);
    return sum;
}

bool skid_linear_eigenvalues(skid_complex eigenvalues[], skid_regime *regime,
                             const skid_expr matrix[], int size)
{
    skid_graph *graph = regime->graph;
    skid_arena arena = {0};
    const skid_expr s = skid_symbol_own(graph, "xi", SKID_SYMBOL_VARIABLE);
    skid_power *factors;
    const int count =
        skid_factor(&factors, &arena, graph, skid_linear_polynomial(graph, matrix, size, s));
    int found = 0, degree = 0;
    for (int k = 0; k < count && degree >= 0; k++) {
        skid_complex roots[4];
        degree = factor_roots(roots, &arena, regime, factors[k].base, s);
        for (int j = 0; j < degree * factors[k].power; j++) {
            eigenvalues[found].re = skid_simplify(graph, roots[j % degree].re);
            eigenvalues[found++].im = skid_simplify(graph, roots[j % degree].im);
        }
    }
    skid_arena_clear(&arena);
    return found == size;
}

/* Row of (matrix - eigenvalue) u. */
static skid_exppoly deflate(skid_exppoly_ring *ring, const skid_expr row[], const skid_exppoly u[],
                            int size, int diagonal, skid_complex eigenvalue)
{
    skid_exppoly_term factor = {
        skid_complex_neg(ring->graph, eigenvalue), {SKID_ZERO, SKID_ZERO}, 0};
    const skid_exppoly shift = skid_exppoly_mul(ring, (skid_exppoly){1, &factor}, u[diagonal]);
    return skid_exppoly_add(ring, skid_exppoly_combine(ring, row, u, size), shift);
}

/* Putzer's method: y is the sum of the u_k with u_k' = r_k u_k + (matrix - r_(k-1)) u_(k-1), of
 * which the first takes the forcing and the start.  It needs no eigenvectors, so repeated
 * eigenvalues and resonance are no special cases. */
bool skid_linear_solve(skid_exppoly y[], skid_exppoly_ring *ring, const skid_expr matrix[],
                       const skid_complex eigenvalues[], const skid_exppoly forcing[],
                       const skid_expr starts[], int size)
{
    skid_exppoly *u = SKID_NEW(ring->arena, skid_exppoly, size);
    skid_exppoly *drive = SKID_NEW(ring->arena, skid_exppoly, size);
    for (int i = 0; i < size; i++)
        y[i] = u[i] =
            skid_exppoly_solve(ring, eigenvalues[0], forcing ? forcing[i] : drive[i], starts[i]);
    for (int k = 1; k < size; k++) {
        for (int i = 0; i < size; i++)
            drive[i] = deflate(ring, matrix + i * size, u, size, i, eigenvalues[k - 1]);
        for (int i = 0; i < size; i++) {
            u[i] = skid_exppoly_solve(ring, eigenvalues[k], drive[i], SKID_ZERO);
            y[i] = skid_exppoly_add(ring, y[i], u[i]);
        }
    }
    return !ring->failed;
}
