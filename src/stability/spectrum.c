#include "stability/spectrum.h"

#include <math.h>
#include <stdlib.h>

#include "algebra/ring.h"
#include "algebra/simplify.h"

enum { MAX_PRECISION = 1 << 15 };

const char *skid_verdict_name(skid_verdict verdict)
{
    static const char *const names[] = {"stable", "marginal", "unstable"};
    return names[verdict];
}

static acb_ptr new_balls(skid_graph *graph, int count)
{
    const skid_ring ring = skid_ring_acb(graph, 0);
    return skid_ring_vector(skid_graph_arena(graph), count, &ring);
}

/* Whether root k is its own image in the real axis, or in the imaginary one, given that the image
 * is a root. */
static bool is_own_image(acb_srcptr roots, int count, int k, bool imaginary_axis)
{
    acb_t image;
    acb_init(image);
    acb_conj(image, roots + k);
    if (imaginary_axis)
        acb_neg(image, image);
    bool alone = true;
    for (int j = 0; alone && j < count; j++)
        alone = j == k || !acb_overlaps(image, roots + j);
    acb_clear(image);
    return alone;
}

/* Whether each part of each isolated root is accurate or proved zero; those are then made zero. */
static bool settle(acb_ptr roots, int count, bool symmetric)
{
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < 2 * count; k++) {
            const bool real_part = k % 2;
            arb_ptr part = real_part ? acb_realref(roots + k / 2) : acb_imagref(roots + k / 2);
            if (arb_rel_accuracy_bits(part) >= SKID_SPECTRUM_BITS)
                continue;
            if (pass == 1)
                arb_zero(part);
            else if ((real_part && !symmetric) || !is_own_image(roots, count, k / 2, real_part))
                return false;
        }
    return true;
}

/* p has simple roots, none of them 0; either all or none of them come in pairs s, -s. */
static bool isolate(acb_ptr roots, skid_graph *graph, skid_polynomial p, bool symmetric)
{
    arb_poly_t real;
    acb_poly_t balls;
    arb_poly_init(real);
    acb_poly_init(balls);
    bool settled = false, started = false;
    for (slong precision = 64; !settled && precision <= MAX_PRECISION; precision *= 2) {
        skid_polynomial_balls(real, graph, p, precision);
        if (!arb_is_nonzero(real->coeffs + p.degree))
            continue;
        acb_poly_set_arb_poly(balls, real);
        const slong found = acb_poly_find_roots(roots, balls, started ? roots : NULL,
                                                4 * p.degree + precision, precision);
        settled = found == p.degree && settle(roots, p.degree, symmetric);
        started = true;
        for (int k = 0; k < p.degree; k++)
            started = started && arf_is_finite(arb_midref(acb_realref(roots + k))) &&
                      arf_is_finite(arb_midref(acb_imagref(roots + k)));
    }
    acb_poly_clear(balls);
    arb_poly_clear(real);
    return settled;
}

static void add_root(skid_spectrum *spectrum, acb_srcptr ball, int multiplicity)
{
    arb_srcptr re = acb_realref(ball), im = acb_imagref(ball);
    spectrum->roots[spectrum->count++] =
        (skid_eigenvalue){ball, arf_get_d(arb_midref(re), ARF_RND_NEAR),
                          arf_get_d(arb_midref(im), ARF_RND_NEAR), multiplicity};
    if (arb_is_positive(re)) {
        spectrum->right += multiplicity;
        spectrum->diverges |= arb_is_zero(im);
    } else if (arb_is_zero(re)) {
        spectrum->axis += multiplicity;
        spectrum->repeated_on_axis |= multiplicity > 1;
    }
}

static bool add_isolated(skid_spectrum *spectrum, skid_graph *graph, skid_polynomial p,
                         bool symmetric, int multiplicity)
{
    if (p.degree == 0)
        return true;
    acb_ptr roots = new_balls(graph, p.degree);
    if (!isolate(roots, graph, p, symmetric))
        return false;
    for (int k = 0; k < p.degree; k++)
        add_root(spectrum, roots + k, multiplicity);
    return true;
}

static bool add_squarefree(skid_spectrum *spectrum, skid_graph *graph, skid_polynomial p,
                           int multiplicity)
{
    if (skid_polynomial_part(graph, p, 1).degree < 0)
        return add_isolated(spectrum, graph, p, true, multiplicity);
    skid_polynomial paired;
    return skid_polynomial_gcd(&paired, graph, p, skid_polynomial_mirror(graph, p)) &&
           add_isolated(spectrum, graph, paired, true, multiplicity) &&
           add_isolated(spectrum, graph, skid_polynomial_quotient(graph, p, paired), false,
                        multiplicity);
}

/* Musser's square-free decomposition: at each turn, distinct has once each root whose multiplicity
 * is at least the current one, and excess has the rest of them. */
static bool add_all(skid_spectrum *spectrum, skid_graph *graph, skid_polynomial p)
{
    skid_polynomial excess, higher;
    if (!skid_polynomial_gcd(&excess, graph, p, skid_polynomial_derivative(graph, p)))
        return false;
    skid_polynomial distinct = skid_polynomial_quotient(graph, p, excess);
    for (int multiplicity = 1; distinct.degree > 0; multiplicity++) {
        if (!skid_polynomial_gcd(&higher, graph, distinct, excess) ||
            !add_squarefree(spectrum, graph, skid_polynomial_quotient(graph, distinct, higher),
                            multiplicity))
            return false;
        excess = skid_polynomial_quotient(graph, excess, higher);
        distinct = higher;
    }
    return true;
}

static int compare_roots(const void *left, const void *right)
{
    const skid_eigenvalue *a = left, *b = right;
    if (a->re != b->re)
        return a->re < b->re ? 1 : -1;
    if (a->im != b->im)
        return a->im < b->im ? 1 : -1;
    return a->multiplicity - b->multiplicity;
}

static skid_status undecided(skid_diag *diag)
{
    skid_diag_record(diag, (skid_span){0},
                     "cannot decide whether a root is repeated or lies exactly on the imaginary "
                     "axis: a number cannot be told from zero");
    skid_diag_help(diag, "move a parameter a little with --set, or look at both sides with --vary");
    return SKID_CANNOT;
}

/* Makes the coefficients that vanish SKID_ZERO, and drops the leading ones among them. */
static skid_status expose_zeros(skid_polynomial *p, skid_graph *graph, skid_diag *diag)
{
    arb_poly_t balls;
    arb_poly_init(balls);
    skid_polynomial_balls(balls, graph, *p, 1024);
    skid_expr *c = SKID_COPY(skid_graph_arena(graph), p->coefficients, p->degree + 1);
    bool finite = true;
    int low = -1, high = -1, first_doubt = p->degree + 1, last_doubt = -1;
    for (int k = 0; finite && k <= arb_poly_degree(balls); k++) {
        finite = arb_is_finite(balls->coeffs + k);
        const skid_zeroness test =
            arb_is_nonzero(balls->coeffs + k) ? SKID_NOT_ZERO : skid_zero_test(graph, c[k]);
        if (test == SKID_IS_ZERO) {
            c[k] = SKID_ZERO;
        } else if (test == SKID_NOT_ZERO) {
            low = low < 0 ? k : low;
            high = k;
        } else {
            first_doubt = FLINT_MIN(first_doubt, k);
            last_doubt = k;
        }
    }
    arb_poly_clear(balls);
    *p = (skid_polynomial){high, c};
    if (!finite)
        return skid_diag_cannot(diag, "a coefficient of the polynomial has no finite real value");
    if (first_doubt < low || last_doubt > high)
        return undecided(diag);
    return high < 0 ? skid_diag_usage(diag, "the polynomial is zero") : SKID_OK;
}

skid_status skid_spectrum_find(skid_spectrum *spectrum, skid_graph *graph, skid_polynomial p,
                               skid_diag *diag)
{
    SKID_TRY(expose_zeros(&p, graph, diag));
    *spectrum =
        (skid_spectrum){.roots = SKID_NEW(skid_graph_arena(graph), skid_eigenvalue, p.degree)};
    while (p.coefficients[spectrum->zero] == SKID_ZERO)
        spectrum->zero++;
    if (spectrum->zero > 0)
        add_root(spectrum, new_balls(graph, 1), spectrum->zero);
    if (spectrum->zero < p.degree &&
        !add_all(spectrum, graph, skid_polynomial_shift(p, spectrum->zero)))
        return undecided(diag);
    for (int k = 0; k < spectrum->count; k++)
        if (!isfinite(spectrum->roots[k].re) || !isfinite(spectrum->roots[k].im))
            return skid_diag_cannot(diag, "a root is too large for a double");
    qsort(spectrum->roots, (size_t)spectrum->count, sizeof *spectrum->roots, compare_roots);
    spectrum->verdict = spectrum->right  ? SKID_UNSTABLE
                        : spectrum->axis ? SKID_MARGINAL
                                         : SKID_STABLE;
    return SKID_OK;
}
