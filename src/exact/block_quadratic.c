/* Blocks with quadratic rates and constant coefficients. */
#include "algebra/calculus.h"
#include "algebra/matrix.h"
#include "algebra/simplify.h"
#include "exact/search.h"

/* y' = c0 + c1 y + c2 y^2 moves y by a Moebius map: with square = c1^2/4 - c0 c2, it is
 * (y0 C + (c0 + c1 y0/2) S)/(C - (c2 y0 + c1/2) S), where S/C = tanh(sqrt(square) t)/sqrt(square).
 */
bool skid_block_riccati(skid_search *search, skid_block *block)
{
    skid_graph *graph = search->graph;
    skid_expr *c;
    if (block->size != 1 ||
        skid_coefficients(&c, search->arena, graph, block->rates[0], block->variables[0]) != 3)
        return false;
    for (int k = 0; k < 3; k++)
        if (skid_search_varies(search, c[k]))
            return false;
    const skid_expr y = block->starts[0], half = skid_scale(graph, c[1], 1, 2);
    const skid_expr square = skid_simplify(
        graph, skid_sub(graph, skid_pow_si(graph, half, 2), skid_mul(graph, c[0], c[2])));
    if (!skid_regime_nonzero(search->regime,
                             skid_replace(graph, block->rates[0], block->variables[0], y)))
        return false;
    const int sign = skid_regime_sign(search->regime, square);
    if (search->regime->degenerate != SKID_NONE)
        return false;

    skid_expr even = SKID_ONE, odd = SKID_TIME;
    if (sign != 0) {
        const skid_expr root = skid_regime_root(search->regime, skid_scale(graph, square, sign, 1));
        const skid_expr phase = skid_mul(graph, root, SKID_TIME);
        even = sign > 0 ? SKID_ONE : skid_call(graph, SKID_OP_COS, phase);
        odd = skid_div(graph, skid_call(graph, sign > 0 ? SKID_OP_TANH : SKID_OP_SIN, phase), root);
    }
    const skid_expr push = skid_simplify(graph, skid_addmul(graph, c[0], half, y));
    const skid_expr pull = skid_simplify(graph, skid_addmul(graph, half, c[2], y));
    const skid_expr denominator = skid_sub(graph, even, skid_mul(graph, pull, odd));
    block->proposal[0] =
        skid_div(graph, skid_addmul(graph, skid_mul(graph, y, even), push, odd), denominator);
    block->kind = sign > 0 ? SKID_KIND_HYPERBOLIC : SKID_KIND_ELEMENTARY;
    skid_search_guard(search, denominator);
    skid_search_say(search, "The rate of %s is quadratic in it, with constant coefficients.",
                    skid_block_names(search, block));
    return true;
}

/* Two functions of the block's variables, of the first degree, with w' = m w and m' = -k w^2. */
typedef struct {
    skid_expr w, m, k;
    skid_expr inverse[4]; /* of their Jacobian */
} pair;

static bool find_pair(pair *found, skid_search *search, const skid_block *block, skid_expr w)
{
    skid_graph *graph = search->graph;
    const skid_expr w_rate = skid_derive(graph, w, block->variables, block->rates, 2);
    const skid_expr m = skid_simplify(graph, skid_div(graph, w_rate, w));
    const skid_expr m_rate = skid_derive(graph, m, block->variables, block->rates, 2);
    const skid_expr k =
        skid_simplify(graph, skid_neg(graph, skid_div(graph, m_rate, skid_pow_si(graph, w, 2))));
    *found = (pair){.w = w, .m = m, .k = k};
    skid_expr jacobian[4];
    skid_jacobian(jacobian, graph, (skid_expr[]){w, m}, 2, block->variables, 2);
    for (int j = 0; j < 4; j++) {
        jacobian[j] = skid_simplify(graph, jacobian[j]);
        if (skid_search_varies(search, jacobian[j]))
            return false;
    }
    return !skid_search_varies(search, k) &&
           skid_regime_nonzero(search->regime, skid_matrix_determinant(graph, jacobian, 2)) &&
           skid_regime_sign(search->regime, k) > 0 &&
           skid_matrix_invert(found->inverse, graph, jacobian, 2);
}

static bool find_any_pair(pair *found, skid_search *search, const skid_block *block)
{
    skid_graph *graph = search->graph;
    for (int k = 0; k < search->dimension; k++)
        if (k != block->members[0] && k != block->members[1] &&
            search->reaches[block->members[0] * search->dimension + k])
            return false;
    skid_power *factors;
    const int count = skid_factor(&factors, search->arena, graph, block->rates[0]);
    for (int k = 0; k < count && search->regime->degenerate == SKID_NONE; k++)
        if (factors[k].power > 0 &&
            skid_contains_any(graph, factors[k].base, block->variables, 2) &&
            find_pair(found, search, block, factors[k].base))
            return true;
    return false;
}

static void explain_pair(skid_search *search, const skid_block *block, const pair *found,
                         skid_expr speed)
{
    skid_graph *graph = search->graph;
    const skid_expr u = skid_symbol_own(graph, "u", SKID_SYMBOL_VARIABLE);
    const skid_expr square = skid_pow_si(graph, speed, 2);
    skid_search_say(search, "The equations of %s have a quadratic first integral:",
                    skid_block_names(search, block));
    skid_search_show(search,
                     skid_addmul(graph, skid_simplify(graph, skid_pow_si(graph, found->m, 2)),
                                 found->k, skid_pow_si(graph, found->w, 2)),
                     square);
    skid_search_say(search, "It leaves the equation of a tanh, and the other variable is a sech:");
    skid_search_show(search, u, skid_simplify(graph, skid_neg(graph, found->m)));
    skid_search_show(search, skid_symbol_rate(graph, u),
                     skid_sub(graph, square, skid_pow_si(graph, u, 2)));
}

/* The integrals of w and m, which turn angles and stretch lengths. */
static void offer_integrals(skid_search *search, const pair *found, skid_expr speed, skid_expr w0,
                            skid_expr m0)
{
    skid_graph *graph = search->graph;
    const skid_expr root = skid_regime_root(search->regime, found->k);
    const skid_expr half =
        skid_call(graph, SKID_OP_TANH, skid_scale(graph, skid_mul(graph, speed, SKID_TIME), 1, 2));
    const skid_expr tangent = skid_div(graph, skid_mul(graph, skid_mul(graph, root, w0), half),
                                       skid_sub(graph, speed, skid_mul(graph, m0, half)));
    const skid_expr factor = skid_simplify(graph, skid_div(graph, skid_integer(graph, 2), root));
    const skid_binding integrals[] = {
        {found->w, skid_mul(graph, factor, skid_call(graph, SKID_OP_ATAN, tangent))},
        {found->m, skid_call(graph, SKID_OP_LOG, skid_div(graph, found->w, w0))}};
    for (int k = 0; k < SKID_COUNT(integrals); k++)
        SKID_APPEND(search->arena, search->antiderivatives, search->antiderivative_count,
                    integrals[k]);
}

/* V^2 = m^2 + k w^2 is constant, so m' = m^2 - V^2.  Written with tanh(V t), the solution needs no
 * phase, and its denominator stays positive since |m| < V. */
bool skid_block_tanh(skid_search *search, skid_block *block)
{
    skid_graph *graph = search->graph;
    pair found;
    if (block->size != 2 || !find_any_pair(&found, search, block))
        return false;
    const skid_expr w0 = skid_substitute(graph, found.w, block->variables, block->starts, 2);
    const skid_expr m0 = skid_substitute(graph, found.m, block->variables, block->starts, 2);
    if (!skid_regime_nonzero(search->regime, w0))
        return false;
    const skid_expr square =
        skid_addmul(graph, skid_pow_si(graph, m0, 2), found.k, skid_pow_si(graph, w0, 2));
    const skid_expr speed = skid_search_name(
        search, "V", skid_regime_root(search->regime, skid_simplify(graph, square)));

    const skid_expr phase = skid_mul(graph, speed, SKID_TIME);
    const skid_expr tangent = skid_call(graph, SKID_OP_TANH, phase);
    const skid_expr denominator = skid_sub(graph, speed, skid_mul(graph, m0, tangent));
    const skid_expr moved[2] = {
        skid_div(graph, skid_mul(graph, speed, w0),
                 skid_mul(graph, denominator, skid_call(graph, SKID_OP_COSH, phase))),
        skid_div(graph,
                 skid_mul(graph, speed, skid_sub(graph, m0, skid_mul(graph, speed, tangent))),
                 denominator)};
    skid_expr offsets[2] = {found.w, found.m};
    skid_substitute_all(offsets, graph, offsets, 2, block->variables, skid_zeros(search->arena, 2),
                        2);
    for (int i = 0; i < 2; i++) {
        block->proposal[i] = SKID_ZERO;
        for (int j = 0; j < 2; j++)
            block->proposal[i] = skid_addmul(graph, block->proposal[i], found.inverse[2 * i + j],
                                             skid_sub(graph, moved[j], offsets[j]));
    }
    block->kind = SKID_KIND_HYPERBOLIC;
    offer_integrals(search, &found, speed, w0, m0);
    explain_pair(search, block, &found, speed);
    return true;
}
