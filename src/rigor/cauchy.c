#include "rigor/cauchy.h"

#include <math.h>

#include "algebra/series.h"

/* Discs have the radii 2^1 to 2^WIDEST. */
enum { WIDEST = 12 };

struct skid_cauchy {
    int input_count, count, longest;
    skid_ring real, complex;
    skid_series_plan plan;
    skid_series *series;
    skid_tape tape;
    acb_ptr values;
    mag_ptr spreads, trial; /* for each formula, how far it strays from a constant on a disc */
};

static bool is_used_constant(const skid_tape *tape, const bool varies[], int step)
{
    return step >= tape->input_count && !varies[step];
}

/* The inputs, followed by the largest constant parts of the formulas, which are evaluated once. */
static int add_constants(skid_expr **all, skid_arena *arena, const skid_tape *tape)
{
    const bool *varies = skid_tape_depends(arena, tape, 0, tape->input_count);
    bool *wanted = SKID_NEW(arena, bool, tape->length);
    for (int k = 0; k < tape->output_count; k++)
        wanted[tape->outputs[k]] = true;
    for (int k = tape->input_count; k < tape->length; k++) {
        const skid_step step = tape->steps[k];
        if (varies[k] && step.a >= 0)
            wanted[step.a] = true;
        if (varies[k] && step.b >= 0)
            wanted[step.b] = true;
    }
    int count = 0;
    *all = SKID_NEW(arena, skid_expr, tape->length);
    for (int k = 0; k < tape->length; k++)
        if (k < tape->input_count || (wanted[k] && is_used_constant(tape, varies, k)))
            (*all)[count++] = tape->steps[k].node;
    return count;
}

skid_cauchy *skid_cauchy_new(skid_arena *arena, skid_graph *graph, const skid_expr inputs[],
                             int input_count, const skid_expr formulas[], int count, int longest,
                             slong precision)
{
    skid_cauchy *cauchy = SKID_NEW(arena, skid_cauchy, 1);
    *cauchy = (skid_cauchy){.input_count = input_count,
                            .count = count,
                            .longest = longest,
                            .real = skid_ring_arb(graph, precision),
                            .complex = skid_ring_acb(graph, FLINT_MIN(precision, 64)),
                            .spreads = skid_mag_vector(arena, count),
                            .trial = skid_mag_vector(arena, count)};
    const skid_tape whole = skid_tape_make(arena, graph, inputs, input_count, formulas, count);
    skid_expr *all;
    const int total = add_constants(&all, arena, &whole), constants = total - input_count;
    cauchy->plan = skid_series_plan_make(arena, graph, all, total, input_count, formulas, count);
    cauchy->series = skid_series_new(arena, &cauchy->plan, longest, &cauchy->real);
    cauchy->tape = skid_tape_make(arena, graph, all, total, formulas, count);
    cauchy->values = skid_ring_vector(arena, cauchy->tape.length, &cauchy->complex);

    const skid_tape fixed = skid_tape_make(arena, graph, NULL, 0, all + input_count, constants);
    arb_ptr values = skid_arb_vector(arena, constants);
    skid_ring_evaluate(values, &fixed, NULL, &cauchy->real);
    for (int k = 0; k < constants; k++) {
        arb_set(skid_series_input(cauchy->series, input_count + k, 0), values + k);
        acb_set_arb(cauchy->values + input_count + k, values + k);
    }
    return cauchy;
}

/* Fills trial for the disc |z| <= 2^scale, and returns the log2 of the largest. */
static double spread_on_disc(skid_cauchy *cauchy, const arb_poly_struct inputs[], int scale)
{
    mag_t swing;
    mag_init(swing);
    for (int k = 0; k < cauchy->input_count; k++) {
        acb_ptr value = cauchy->values + k;
        acb_zero(value);
        arb_poly_get_coeff_arb(acb_realref(value), inputs + k, 0);
        skid_poly_swing(swing, inputs + k, scale);
        acb_add_error_mag(value, swing);
    }
    mag_clear(swing);
    skid_ring_run(cauchy->values, &cauchy->tape, &cauchy->complex);
    if (!_arb_vec_is_finite((arb_srcptr)cauchy->values, 2 * (slong)cauchy->tape.length))
        return INFINITY;

    double largest = -INFINITY;
    for (int k = 0; k < cauchy->count; k++) {
        acb_srcptr value = cauchy->values + cauchy->tape.outputs[k];
        mag_ptr spread = cauchy->trial + k;
        /* A holomorphic function that is real on a disc is constant. */
        if (acb_is_real(value))
            mag_zero(spread);
        else
            mag_hypot(spread, arb_radref(acb_realref(value)), arb_radref(acb_imagref(value)));
        if (!mag_is_zero(spread))
            largest = fmax(largest, mag_get_d_log2_approx(spread));
    }
    return largest;
}

/* Keeps the spreads of the disc that needs the fewest terms, and returns how many that is. */
static double choose_disc(int *scale, skid_cauchy *cauchy, const arb_poly_struct inputs[],
                          const mag_t tolerance)
{
    double fewest = INFINITY;
    for (int wider = 1; wider <= WIDEST && fewest > 1; wider += 1 + wider / 4) {
        const double bits =
            spread_on_disc(cauchy, inputs, wider) + 2 - mag_get_d_log2_approx(tolerance);
        const double terms = fmax(1, bits / wider);
        if (!(terms < fewest))
            break;
        fewest = terms;
        *scale = wider;
        for (int k = 0; k < cauchy->count; k++)
            mag_swap(cauchy->spreads + k, cauchy->trial + k);
    }
    return fewest;
}

bool skid_cauchy_enclose(arb_poly_struct results[], skid_cauchy *cauchy,
                         const arb_poly_struct inputs[], const mag_t tolerance)
{
    int scale = 0;
    const double needed = choose_disc(&scale, cauchy, inputs, tolerance);
    if (scale == 0) {
        for (int i = 0; i < cauchy->count; i++) {
            arb_poly_one(results + i);
            arb_indeterminate(results[i].coeffs);
        }
        return false;
    }
    const int length = (int)ceil(fmin(needed, cauchy->longest));
    for (int k = 0; k < length; k++) {
        for (int i = 0; i < cauchy->input_count; i++)
            arb_poly_get_coeff_arb(skid_series_input(cauchy->series, i, k), inputs + i, k);
        skid_series_compute(cauchy->series, k);
    }
    for (int i = 0; i < cauchy->count; i++) {
        arb_poly_zero(results + i);
        for (int k = mag_is_zero(cauchy->spreads + i) ? 0 : length - 1; k >= 0; k--)
            arb_poly_set_coeff_arb(results + i, k, skid_series_output(cauchy->series, i, k));
        /* Term k > 0 is at most spread 2^(-scale k), and those left out sum to twice the first. */
        mag_mul_2exp_si(cauchy->spreads + i, cauchy->spreads + i, 1 - (slong)scale * length);
        skid_poly_widen(results + i, cauchy->spreads + i);
    }
    return needed <= cauchy->longest;
}
