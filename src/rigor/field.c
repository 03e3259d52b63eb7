#include "rigor/field.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

#include "algebra/calculus.h"

/* needs[i n + j] says whether variable i depends on j, through any chain. */
static bool *find_needs(skid_arena *arena, const skid_expr jacobian[], int n)
{
    bool *needs = SKID_NEW(arena, bool, n *n);
    for (int k = 0; k < n * n; k++)
        needs[k] = k / n == k % n || jacobian[k] != SKID_ZERO;
    for (int through = 0; through < n; through++)
        for (int k = 0; k < n * n; k++)
            needs[k] |= needs[k / n * n + through] && needs[through * n + k % n];
    return needs;
}

/* A block needs more variables than any block that it needs. */
static void find_blocks(skid_field *field, skid_arena *arena)
{
    const int n = field->dimension;
    const bool *needs = find_needs(arena, field->formulas, n);
    int *counts = SKID_NEW(arena, int, n), placed = 0;
    for (int k = 0; k < n * n; k++)
        counts[k / n] += needs[k];
    field->order = SKID_NEW(arena, int, n);
    field->firsts = SKID_NEW(arena, int, n + 1);
    for (int count = 1; count <= n; count++)
        for (int i = 0; i < n; i++) {
            if (counts[i] != count)
                continue;
            const int first = placed;
            for (int j = 0; j < n; j++)
                if (needs[i * n + j] && needs[j * n + i]) {
                    field->order[placed++] = j;
                    counts[j] = 0;
                }
            field->firsts[++field->block_count] = placed;
            field->largest_block = FLINT_MAX(field->largest_block, placed - first);
        }
}

skid_field *skid_field_new(skid_arena *arena, const skid_system *system)
{
    const int n = system->dimension, entries = n * n;
    skid_field *field = SKID_NEW(arena, skid_field, 1);
    *field = (skid_field){.graph = system->graph,
                          .dimension = n,
                          .inputs = SKID_NEW(arena, skid_expr, n + 1),
                          .formulas = SKID_NEW(arena, skid_expr, entries + n),
                          .rates = system->rates};
    for (int i = 0; i < n; i++) {
        field->inputs[i] = system->variables[i];
        field->formulas[entries + i] = system->rates[i];
    }
    field->inputs[n] = SKID_TIME;
    skid_jacobian(field->formulas, field->graph, system->rates, n, system->variables, n);
    field->tape =
        skid_tape_make(arena, field->graph, field->inputs, n + 1, field->formulas, entries);
    field->values = SKID_NEW(arena, double, field->tape.length);
    skid_tape_load(field->values, &field->tape);
    find_blocks(field, arena);
    return field;
}

bool skid_field_jacobian(double jacobian[], skid_field *field, const double point[], double factor)
{
    memcpy(field->values, point, (size_t)(field->dimension + 1) * sizeof *point);
    skid_tape_run(field->values, &field->tape);
    bool finite = true;
    for (int k = 0; k < field->tape.output_count; k++) {
        jacobian[k] = factor * field->values[field->tape.outputs[k]];
        finite = finite && isfinite(jacobian[k]);
    }
    return finite;
}

/* The 32nd root of the norm of the 32nd power. */
double skid_spectral_radius(const double matrix[], int size)
{
    const int entries = size * size;
    skid_arena arena = {0};
    double *power = SKID_COPY(&arena, matrix, entries), *scaled = SKID_NEW(&arena, double, entries);
    double radius = 1;
    for (int root = 1; root <= 32 && radius > 0; root *= 2) {
        const double norm = cblas_dnrm2(entries, power, 1);
        radius *= pow(norm, 1.0 / root);
        for (int k = 0; k < entries && norm > 0; k++)
            scaled[k] = power[k] / norm;
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, scaled, size,
                    scaled, size, 0, power, size);
    }
    skid_arena_clear(&arena);
    return radius;
}
