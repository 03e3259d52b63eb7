/* Solves the assembled system: for the removed speeds, and then for the accelerations. */
#include <math.h>
#include <string.h>

#include "algebra/simplify.h"
#include "mechanics/reduction.h"

static skid_partials copy_terms(skid_bundle *bundle, skid_partials terms)
{
    terms.values = SKID_COPY(bundle->arena, terms.values, terms.count);
    skid_bundle_add(bundle, terms.values, terms.count);
    return terms;
}

skid_row *skid_rows_copy(skid_bundle *bundle, const skid_row rows[], int count)
{
    skid_row *copies = SKID_COPY(bundle->arena, rows, count);
    for (int k = 0; k < count; k++) {
        copies[k].terms = copy_terms(bundle, rows[k].terms);
        skid_bundle_add(bundle, &copies[k].constant, 1);
        skid_bundle_add(bundle, &copies[k].bias, 1);
    }
    return copies;
}

skid_partials *skid_mass_copy(skid_bundle *bundle, const skid_reduction *r)
{
    skid_partials *mass = SKID_NEW(bundle->arena, skid_partials, r->m->speed_count);
    for (int j = 0; j < r->m->speed_count; j++)
        mass[j] = copy_terms(bundle, r->mass[j]);
    return mass;
}

static void add_terms(skid_elimination *system, int line, skid_partials terms)
{
    for (int k = 0; k < terms.count; k++)
        skid_elimination_add(system, line, terms.indices[k], terms.values[k]);
}

skid_elimination *skid_rows_system(const skid_reduction *r, const skid_partials mass[],
                                   const skid_row rows[], int count)
{
    const int n = r->m->speed_count;
    skid_elimination *system = skid_elimination_new(r->arena, r->graph, n, count);
    for (int i = 0; mass && i < n; i++)
        add_terms(system, i, mass[i]);
    for (int i = 0; i < count; i++)
        add_terms(system, n + i, rows[i].terms);
    return system;
}

double skid_speed_unit(const skid_reduction *r, int speed)
{
    return r->m->speeds[speed].is_linear ? r->unit_length : 1;
}

/* The geometric mean of the links' lengths at the start. */
static double typical_length(const skid_reduction *r)
{
    const int count = r->m->bar_count;
    skid_expr *formulas = SKID_NEW(r->arena, skid_expr, count);
    for (int k = 0; k < count; k++)
        formulas[k] =
            r->m->bars[k].length == SKID_NONE ? r->m->bars[0].length : r->m->bars[k].length;
    if (count == 0 || formulas[0] == SKID_NONE)
        return 1;
    skid_rewrite_all(formulas, r->places, formulas, count);
    const double *lengths = skid_sample_all(&r->sample, formulas, count);
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += log(lengths[k]);
    return isfinite(sum) ? exp(sum / count) : 1;
}

double **skid_rows_sample(const skid_reduction *r, const skid_sample *sample, const skid_row rows[],
                          int count)
{
    skid_bundle bundle = {.arena = r->arena};
    for (int i = 0; i < count; i++)
        skid_bundle_add(&bundle, rows[i].terms.values, rows[i].terms.count);
    const double *values = skid_sample_all(sample, skid_bundle_load(&bundle), bundle.count);
    double **dense = SKID_NEW(r->arena, double *, count);
    for (int i = 0; i < count; i++) {
        dense[i] = SKID_NEW(r->arena, double, r->m->speed_count);
        for (int k = 0; k < rows[i].terms.count; k++)
            dense[i][rows[i].terms.indices[k]] =
                *values++ * skid_speed_unit(r, rows[i].terms.indices[k]);
    }
    return dense;
}

static skid_row_state state_of(const skid_row *row)
{
    return row->restraint ? row->restraint->state : SKID_ROW_SOLVED;
}

/* A state near the start at which nothing vanishes by chance. */
static skid_sample general_state(const skid_reduction *r)
{
    const skid_mechanism *m = r->m;
    skid_sample sample = skid_sample_copy(&r->sample);
    skid_expr *coordinates = NULL, *relations = NULL;
    int count = 0, relation_count = 0;
    skid_sample_set(&sample, SKID_TIME, 0.0137);
    for (int k = 0; k < m->coordinate_count; k++) {
        const skid_coordinate *q = &m->coordinates[k];
        if (q->place != SKID_NONE)
            continue;
        const double value = skid_sample_one(&sample, q->symbol);
        const double reach = q->is_angle || value == 0 ? 1 : fmin(fabs(value), 1);
        skid_sample_set(&sample, q->symbol, value + 0.2 * reach * skid_sample_noise(k));
        SKID_APPEND(r->arena, coordinates, count, q->symbol);
    }
    for (int k = 0; k < m->restraint_count; k++)
        if (m->restraints[k].relation != SKID_NONE && m->restraints[k].removed == SKID_NONE)
            SKID_APPEND(r->arena, relations, relation_count,
                        skid_rewrite_one(r->places, m->restraints[k].relation));
    if (relation_count > 0)
        skid_sample_solve(&sample, coordinates, count, relations, relation_count);
    return sample;
}

/* For each row, whether those of its kind before it imply it.  Solved rows come first. */
static bool *find_dependent(const skid_reduction *r, const skid_sample *sample, bool positions)
{
    double **dense = skid_rows_sample(r, sample, r->rows, r->row_count);
    bool *dependent = SKID_NEW(r->arena, bool, r->row_count);
    skid_echelon echelon = {.arena = r->arena, .columns = r->m->speed_count};
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < r->row_count; k++) {
            const skid_restraint *c = r->rows[k].restraint;
            const bool first = positions ? !c || c->removed != SKID_NONE
                                         : state_of(&r->rows[k]) == SKID_ROW_SOLVED;
            const bool second =
                c && (positions ? c->relation != SKID_NONE : c->state == SKID_ROW_KEPT);
            double sum = 0;
            for (int j = 0; j < echelon.columns; j++)
                sum += dense[k][j];
            if (pass == 0 ? first : !first && second)
                dependent[k] = skid_echelon_add(&echelon, dense[k], NULL, 0) < 0 && isfinite(sum);
        }
    return dependent;
}

void skid_dynamics_find_redundancy(skid_reduction *r)
{
    const skid_mechanism *m = r->m;
    r->unit_length = typical_length(r);
    for (int j = 0; j < m->speed_count; j++)
        skid_sample_set(&r->sample, m->speeds[j].symbol, 0.5 * skid_sample_noise(j + 100));
    bool needed = false;
    for (int k = 0; k < m->restraint_count; k++) {
        needed |= m->restraints[k].state >= SKID_ROW_KEPT;
        if (r->multipliers[k] != SKID_NONE)
            skid_sample_set(&r->sample, r->multipliers[k], 0);
    }
    if (!needed)
        return;
    const skid_sample general = general_state(r);
    const bool *repeated = find_dependent(r, &general, false);
    const bool *implied = find_dependent(r, &general, true);
    for (int k = 0; k < r->row_count; k++) {
        skid_restraint *c = r->rows[k].restraint;
        if (c && c->state == SKID_ROW_KEPT && repeated[k])
            c->state = SKID_ROW_REDUNDANT;
        if (c)
            c->implied = implied[k];
    }
    repeated = find_dependent(r, &r->sample, false);
    for (int k = 0; k < r->row_count; k++)
        r->singular_start |= state_of(&r->rows[k]) == SKID_ROW_KEPT && repeated[k];
}

static bool is_free(const skid_speed *speed)
{
    return speed->definition == SKID_NONE && !speed->removed;
}

/* The solved rows, and one that sets each free speed to itself, determine all speeds. */
void skid_dynamics_velocities(skid_reduction *r)
{
    skid_graph *graph = r->graph;
    const skid_mechanism *m = r->m;
    const int n = m->speed_count;
    skid_elimination *system = skid_elimination_new(r->arena, graph, n, n);
    int at = n;
    for (int j = 0; j < n; j++)
        if (is_free(&m->speeds[j])) {
            skid_elimination_add(system, at, j, SKID_ONE);
            skid_elimination_add_right(system, at++, m->speeds[j].symbol);
        }
    for (int i = 0; i < r->row_count; i++) {
        if (state_of(&r->rows[i]) != SKID_ROW_SOLVED)
            continue;
        const skid_restraint *c = r->rows[i].restraint;
        const skid_row row =
            c && c->locked != SKID_NONE ? skid_assemble_row(r, c->locked) : r->rows[i];
        skid_expr right = row.constant;
        for (int k = 0; k < row.terms.count; k++) {
            const skid_speed *speed = &m->speeds[row.terms.indices[k]];
            if (is_free(speed))
                right = skid_sub(graph, right, skid_mul(graph, row.terms.values[k], speed->symbol));
            else
                skid_elimination_add(system, at, row.terms.indices[k], row.terms.values[k]);
        }
        skid_elimination_add_right(system, at++, right);
    }
    skid_expr *values = SKID_NEW(r->arena, skid_expr, 2 * n);
    skid_elimination_solve(values, system, false);
    r->state = skid_mechanism_places(m);
    for (int j = 0; j < n; j++)
        skid_rewrite_set_final(r->state, m->speeds[j].symbol,
                               m->general ? skid_tidy(graph, values[j]) : values[j]);
}

static skid_status lacks_inertia(const skid_reduction *r, int speed, bool negative)
{
    const skid_mechanism *m = r->m;
    const char *name = skid_mechanism_name(m, m->speeds[speed].symbol);
    const int length = (int)strcspn(name, ".'");
    const skid_entry *owner = skid_mechanism_entry(
        m, skid_symbol_find(r->graph, skid_arena_printf(r->arena, "%.*s", length, name)));
    skid_span span = m->tree->statements[0].span;
    for (int j = 0; j < m->joint_count; j++)
        if (!m->joints[j].given && m->joints[j].mass == SKID_ZERO)
            span = m->joints[j].statement->span;
    if (owner && owner->span.source)
        span = owner->span;
    skid_diag_record(m->diag, span,
                     "a motion of '%.*s' that the constraints allow has %s kinetic energy", length,
                     name, negative ? "negative" : "no");
    skid_diag_help(m->diag, "give it a mass, an inertia or a 'kinetic' term, or constrain it");
    return SKID_BAD_INPUT;
}

/* Masses at all free points make M definite; otherwise its pivots tell. */
static skid_status check_inertia(const skid_reduction *r, const skid_elimination *system)
{
    const skid_mechanism *m = r->m;
    bool doubtful = m->kinetic != SKID_ZERO;
    for (int j = 0; j < m->joint_count; j++)
        doubtful |= !m->joints[j].given && m->joints[j].mass == SKID_ZERO;
    for (int k = 0; k < m->coordinate_count; k++)
        doubtful |= !m->coordinates[k].is_helper && !m->coordinates[k].meaning;
    if (!doubtful)
        return SKID_OK;
    skid_expr *pivots = SKID_NEW(r->arena, skid_expr, m->speed_count);
    for (int j = 0; j < m->speed_count; j++) {
        pivots[j] = skid_elimination_diagonal(system, j);
        if (pivots[j] <= SKID_UNDEFINED)
            pivots[j] = SKID_ONE;
    }
    const double *values = skid_sample_all(&r->sample, pivots, m->speed_count);
    for (int j = m->speed_count - 1; j >= 0; j--)
        if (!(values[j] > 1e-3) && skid_is_zero(r->graph, pivots[j]))
            return lacks_inertia(r, j, false);
    for (int j = 0; j < m->speed_count; j++)
        if (values[j] < -1e-9 && !r->lacks_values &&
            !(skid_mechanism_holds(m, pivots[j]) & SKID_HOLDS_VELOCITY))
            return lacks_inertia(r, j, true);
    for (int j = 0; j < m->speed_count; j++)
        if (values[j] == 0)
            skid_diag_note(m->diag, "at the start an allowed motion has no kinetic energy, so the "
                                    "equations are singular there");
    return SKID_OK;
}

skid_status skid_dynamics_accelerations(skid_expr **solution, skid_reduction *r, bool guarded)
{
    const int n = r->m->speed_count;
    skid_bundle bundle = {.arena = r->arena};
    const skid_partials *mass = skid_mass_copy(&bundle, r);
    skid_row *rows = skid_rows_copy(&bundle, r->rows, r->row_count);
    skid_expr *forces = SKID_COPY(r->arena, r->forces, n);
    skid_bundle_add(&bundle, forces, n);
    skid_bundle_rewrite(&bundle, r->state);

    for (int k = 0; k < r->row_count; k++)
        if (state_of(&rows[k]) == SKID_ROW_REDUNDANT)
            rows[k].terms.count = 0;
    skid_elimination *system = skid_rows_system(r, mass, rows, r->row_count);
    for (int i = 0; i < n + r->row_count; i++)
        skid_elimination_add_right(system, i, i < n ? forces[i] : rows[i - n].bias);
    *solution = SKID_NEW(r->arena, skid_expr, n + r->row_count);
    skid_elimination_solve(*solution, system, guarded);
    return check_inertia(r, system);
}
