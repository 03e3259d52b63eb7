#include "stability/invert.h"

#include <math.h>

#include "algebra/calculus.h"
#include "algebra/number.h"
#include "algebra/simplify.h"
#include "algebra/symbol.h"
#include "stability/polynomial.h"

enum { PRECISION = 256, SHORT_BITS = 32, MAX_CANDIDATES = 4 };

skid_values skid_values_with(skid_graph *graph, skid_values values, skid_expr symbol,
                             skid_expr value)
{
    skid_arena *arena = skid_graph_arena(graph);
    skid_values result = {0, SKID_NEW(arena, skid_expr, values.count + 1),
                          SKID_NEW(arena, skid_expr, values.count + 1)};
    for (int k = 0; k <= values.count; k++) {
        const bool added = k == values.count;
        if (added ? value == SKID_NONE : values.symbols[k] == symbol)
            continue;
        result.symbols[result.count] = added ? symbol : values.symbols[k];
        result.values[result.count++] = added ? value : values.values[k];
    }
    return result;
}

skid_expr skid_values_apply(skid_graph *graph, skid_values values, skid_expr e)
{
    return skid_substitute(graph, e, values.symbols, values.values, values.count);
}

/* A square root of e, of either sign, with the squares taken out from under it. */
static skid_expr either_root(skid_graph *graph, skid_expr e)
{
    skid_power *powers;
    const int count = skid_factor(&powers, skid_graph_arena(graph), graph, e);
    skid_expr outside = SKID_ONE, inside = count > 0 ? SKID_ONE : e;
    for (int k = 0; k < count; k++) {
        outside = skid_mul(graph, outside, skid_pow_si(graph, powers[k].base, powers[k].power / 2));
        inside = skid_mul(graph, inside, skid_pow_si(graph, powers[k].base, powers[k].power % 2));
    }
    return skid_mul(graph, outside, skid_call(graph, SKID_OP_SQRT, inside));
}

/* The roots of a polynomial of degree 1 or 2, or of degree 2 in x^2.  Returns their count. */
static int algebraic_roots(skid_expr roots[MAX_CANDIDATES], skid_graph *graph, skid_polynomial p)
{
    const skid_expr *c = p.coefficients;
    if (p.degree == 1) {
        roots[0] = skid_factored(graph, skid_neg(graph, skid_div(graph, c[0], c[1])));
        return 1;
    }
    if ((p.degree == 2 || p.degree == 4) && skid_polynomial_part(graph, p, 1).degree < 0) {
        const int count = algebraic_roots(roots, graph, skid_polynomial_part(graph, p, 0));
        for (int k = 0; k < count; k++) {
            roots[k] = count == 1 ? either_root(graph, roots[k])
                                  : skid_call(graph, SKID_OP_SQRT, roots[k]);
            roots[count + k] = skid_neg(graph, roots[k]);
        }
        return 2 * count;
    }
    if (p.degree != 2)
        return 0;
    const skid_expr middle =
        skid_factored(graph, skid_scale(graph, skid_div(graph, c[1], c[2]), -1, 2));
    const skid_expr spread = either_root(
        graph, skid_sub(graph, skid_mul(graph, middle, middle), skid_div(graph, c[0], c[2])));
    roots[0] = skid_add(graph, middle, spread);
    roots[1] = skid_sub(graph, middle, spread);
    return 2;
}

/* The angles, up to whole turns, at which e vanishes. */
static int angular_roots(skid_expr roots[MAX_CANDIDATES], skid_graph *graph, skid_expr e,
                         skid_expr x)
{
    const skid_expr functions[] = {skid_call(graph, SKID_OP_COS, x),
                                   skid_call(graph, SKID_OP_SIN, x)};
    const skid_expr names[] = {skid_symbol_own(graph, "a cosine", SKID_SYMBOL_VARIABLE),
                               skid_symbol_own(graph, "a sine", SKID_SYMBOL_VARIABLE)};
    e = skid_substitute(graph, e, functions, names, 2);
    skid_polynomial p[2];
    if (skid_contains(graph, e, x) || !skid_polynomial_from(&p[0], graph, e, names[0]) ||
        !skid_polynomial_from(&p[1], graph, e, names[1]))
        return 0;
    if (p[0].degree == 1 && p[1].degree == 1) {
        const skid_expr ratio =
            skid_simplify(graph, skid_div(graph, p[0].coefficients[1], p[1].coefficients[1]));
        const skid_expr zeros[] = {SKID_ZERO, SKID_ZERO};
        if (skid_contains_any(graph, ratio, names, 2) ||
            !skid_is_zero(graph, skid_substitute(graph, e, names, zeros, 2)))
            return 0;
        roots[0] = skid_neg(graph, skid_call(graph, SKID_OP_ATAN, ratio));
        roots[1] = skid_add(graph, roots[0], SKID_PI);
        return 2;
    }
    const bool sine = p[0].degree == 0;
    if (p[!sine].degree > 0 || p[sine].degree > 2)
        return 0;
    const int count = algebraic_roots(roots, graph, p[sine]);
    for (int k = 0; k < count; k++) {
        const skid_expr known = roots[k];
        skid_expr other =
            either_root(graph, skid_sub(graph, SKID_ONE, skid_mul(graph, known, known)));
        for (int side = 0; side < 2; side++, other = skid_neg(graph, other))
            roots[side * count + k] =
                skid_apply(graph, SKID_OP_ATAN2, sine ? known : other, sine ? other : known);
    }
    return 2 * count;
}

/* The candidate, moved by whole turns if it is an angle, where that lies in the ball. */
static skid_expr matching(skid_graph *graph, skid_expr candidate, bool angle, const arb_t near,
                          skid_values values)
{
    if (angle) {
        const double turns =
            (arf_get_d(arb_midref(near), ARF_RND_NEAR) -
             skid_value_double(graph, skid_values_apply(graph, values, candidate))) /
            (2 * M_PI);
        if (!(fabs(turns) < 1e6))
            return SKID_NONE;
        candidate = skid_add(graph, candidate, skid_scale(graph, SKID_PI, 2 * lround(turns), 1));
    }
    arb_t value;
    arb_init(value);
    skid_value_arb(value, graph, skid_values_apply(graph, values, candidate), PRECISION);
    const bool matches = arb_is_finite(value) && arb_overlaps(value, near);
    arb_clear(value);
    return matches ? candidate : SKID_NONE;
}

skid_expr skid_invert(skid_graph *graph, skid_expr equation, skid_expr x, const arb_t near,
                      skid_values values, bool linear_only)
{
    skid_power *powers;
    const int count = skid_factor(&powers, skid_graph_arena(graph), graph, equation);
    for (int k = 0; k < count; k++) {
        if (powers[k].power < 0 || !skid_contains(graph, powers[k].base, x))
            continue;
        skid_polynomial p;
        skid_expr roots[MAX_CANDIDATES];
        const bool angle = !skid_polynomial_from(&p, graph, powers[k].base, x);
        if (linear_only && (angle || p.degree != 1))
            continue;
        const int found = angle ? angular_roots(roots, graph, powers[k].base, x)
                                : algebraic_roots(roots, graph, p);
        for (int j = 0; j < found; j++) {
            const skid_expr root = matching(graph, roots[j], angle, near, values);
            if (root != SKID_NONE)
                return root;
        }
    }
    return SKID_NONE;
}

static void simplest_fraction(fmpq_t result, const arf_t low, const arf_t high)
{
    fmpq_t ends[2];
    fmpq_init(ends[0]);
    fmpq_init(ends[1]);
    arf_get_fmpq(ends[0], low);
    arf_get_fmpq(ends[1], high);
    if (arf_sgn(low) <= 0 && arf_sgn(high) >= 0)
        fmpq_zero(result);
    else
        fmpq_simplest_between(result, ends[0], ends[1]);
    fmpq_clear(ends[1]);
    fmpq_clear(ends[0]);
}

skid_expr skid_simplest_between(skid_graph *graph, const arb_t low, const arb_t high)
{
    arf_t from, to, quarter;
    fmpq_t fraction;
    arf_init(from);
    arf_init(to);
    arf_init(quarter);
    fmpq_init(fraction);
    arb_get_ubound_arf(from, low, ARF_PREC_EXACT);
    arb_get_lbound_arf(to, high, ARF_PREC_EXACT);
    arf_sub(quarter, to, from, 32, ARF_RND_DOWN);
    arf_mul_2exp_si(quarter, quarter, -2);
    arf_add(from, from, quarter, ARF_PREC_EXACT, ARF_RND_DOWN);
    arf_sub(to, to, quarter, ARF_PREC_EXACT, ARF_RND_DOWN);
    simplest_fraction(fraction, from, to);
    const skid_expr result = skid_number(graph, fraction);
    fmpq_clear(fraction);
    arf_clear(quarter);
    arf_clear(to);
    arf_clear(from);
    return result;
}

skid_expr skid_recognise(skid_graph *graph, const arb_t ball)
{
    arb_t scaled;
    arf_t low, high;
    fmpq_t fraction;
    arb_init(scaled);
    arf_init(low);
    arf_init(high);
    fmpq_init(fraction);
    const skid_expr units[] = {SKID_ONE, SKID_PI};
    skid_expr result = SKID_NONE;
    for (int k = 0; k < 2 && result == SKID_NONE && arb_is_finite(ball); k++) {
        skid_value_arb(scaled, graph, units[k], PRECISION);
        arb_div(scaled, ball, scaled, PRECISION);
        arb_get_interval_arf(low, high, scaled, PRECISION);
        simplest_fraction(fraction, low, high);
        if (fmpq_height_bits(fraction) <= SHORT_BITS)
            result = skid_mul(graph, skid_number(graph, fraction), units[k]);
    }
    fmpq_clear(fraction);
    arf_clear(high);
    arf_clear(low);
    arb_clear(scaled);
    return result;
}
