#include "render/classify.h"

#include <math.h>

#include "algebra/number.h"

static const char *const kind_names[] = {"unconstrained", "holonomic", "nonholonomic"};

static skid_arena *arena_of(const skid_classification *c)
{
    return skid_graph_arena(c->configuration->graph);
}

static const char *counted(const skid_classification *c, int count, const char *noun)
{
    return skid_arena_printf(arena_of(c), "%d %s%s", count, noun, count == 1 ? "" : "s");
}

static const char *growth_text(const skid_classification *c, skid_growth growth)
{
    skid_text text = {0};
    for (int k = 0; k < growth.count; k++)
        skid_text_printf(&text, "%s%d", k ? ", " : "", growth.ranks[k]);
    skid_text_add(&text, growth.complete ? "" : ", ...");
    return skid_text_finish(arena_of(c), &text);
}

static json_t *growth_json(skid_growth growth)
{
    json_t *ranks = json_array();
    for (int k = 0; k < growth.count; k++)
        json_array_append_new(ranks, json_integer(growth.ranks[k]));
    return ranks;
}

static void set_growth(json_t *object, skid_growth growth)
{
    json_object_set_new(object, "growth_vector",
                        growth.complete ? growth_json(growth) : json_null());
    if (!growth.complete && growth.count > 0)
        json_object_set_new(object, "growth_vector_begins", growth_json(growth));
}

/* A copy that is short enough to print. */
static skid_expr *shortened(skid_page *page, const skid_classification *c,
                            const skid_expr formulas[], int count)
{
    skid_expr *copy = SKID_COPY(arena_of(c), formulas, count);
    skid_page_shorten(page, copy, count);
    return copy;
}

static json_t *formulas_json(skid_page *page, const skid_expr formulas[], int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, skid_page_formula(page, formulas[i]));
    return list;
}

static void render_verdict(skid_page *page, const skid_classification *c)
{
    const skid_configuration *configuration = c->configuration;
    skid_text names = {0};
    for (int i = 0; i < configuration->coordinate_count; i++)
        skid_text_printf(&names, "%s%s", i ? ", " : "",
                         skid_page_inline(page, configuration->coordinates[i]));
    skid_page_heading(page, "Kind: %s", kind_names[c->kind]);
    skid_page_paragraph(page, "The model has %s (%s) and %s. Its growth vector is %s.",
                        counted(c, configuration->coordinate_count, "coordinate"),
                        skid_text_finish(arena_of(c), &names),
                        counted(c, c->allowed.count, "independent speed"),
                        growth_text(c, c->growth));
    if (!c->exact)
        skid_page_paragraph(page, "Some terms were found to vanish only numerically, to 60 digits "
                                  "at a random position.");
    json_t *root = skid_page_json(page);
    json_object_set_new(root, "kind", json_string(kind_names[c->kind]));
    json_object_set_new(root, "coordinates", json_integer(configuration->coordinate_count));
    json_object_set_new(root, "speeds", json_integer(c->allowed.count));
    set_growth(root, c->growth);
    json_object_set_new(root, "basis", json_string(c->exact ? "symbolic" : "numerical"));
    json_object_set_new(
        root, "coordinate_names",
        formulas_json(page, configuration->coordinates, configuration->coordinate_count));
}

static void render_constraints(skid_page *page, const skid_classification *c)
{
    const int count = c->configuration->form_count;
    json_t *list = json_array();
    json_object_set_new(skid_page_json(page), "constraints", list);
    if (count == 0)
        return;
    skid_page_heading(page, "Constraints on the velocities");
    const skid_expr *formulas = shortened(page, c, c->forms, count);
    for (int k = 0; k < count; k++) {
        const skid_form *form = &c->configuration->forms[k];
        skid_page_relation(page, formulas[k], "=", SKID_ZERO,
                           skid_arena_printf(arena_of(c), "%s%s%s", form->what,
                                             form->skidding ? ", if it did not skid" : "",
                                             c->redundant[k] ? "; follows from those above" : ""));
        json_array_append_new(list, json_pack("{sssosbsb}", "name", form->what, "formula",
                                              skid_page_formula(page, formulas[k]), "skidding",
                                              form->skidding, "redundant", c->redundant[k]));
    }
}

/* A table with a column for each coordinate's rate, and a row for each named vector. */
typedef struct {
    const skid_classification *c;
    skid_page *page;
    const char **cells;
    int count;
    bool in_numbers;
} table;

static table open_table(skid_page *page, const skid_classification *c, bool in_numbers)
{
    const skid_configuration *configuration = c->configuration;
    table t = {.c = c, .page = page, .in_numbers = in_numbers};
    SKID_APPEND(arena_of(c), t.cells, t.count, "");
    for (int i = 0; i < configuration->coordinate_count; i++)
        SKID_APPEND(arena_of(c), t.cells, t.count,
                    skid_page_inline(page, skid_symbol_rate(configuration->graph,
                                                            configuration->coordinates[i])));
    return t;
}

/* Returns the row as JSON. */
static json_t *add_row(table *t, const char *name, const skid_expr vector[])
{
    const int n = t->c->configuration->coordinate_count;
    skid_arena *arena = arena_of(t->c);
    SKID_APPEND(arena, t->cells, t->count, name);
    if (!t->in_numbers) {
        vector = shortened(t->page, t->c, vector, n);
        for (int i = 0; i < n; i++)
            SKID_APPEND(arena, t->cells, t->count, skid_page_inline(t->page, vector[i]));
        return formulas_json(t->page, vector, n);
    }
    json_t *numbers = json_array();
    for (int i = 0; i < n; i++) {
        char digits[SKID_DOUBLE_CHARS];
        const double value = skid_value_double(t->c->configuration->graph, vector[i]);
        SKID_APPEND(arena, t->cells, t->count,
                    skid_arena_printf(arena, "%s", skid_text_double(digits, value)));
        json_array_append_new(numbers, isfinite(value) ? json_real(value) : json_null());
    }
    return numbers;
}

static void close_table(const table *t)
{
    const int columns = t->c->configuration->coordinate_count + 1;
    if (t->count > columns)
        skid_page_table(t->page, t->cells, t->count / columns, columns);
}

static const char *field_name(const skid_classification *c, int k)
{
    return k == c->allowed.count ? "X0" : skid_arena_printf(arena_of(c), "X%d", k + 1);
}

static void render_velocities(json_t *object, skid_page *page, const skid_classification *c,
                              const skid_velocities *velocities)
{
    table t = open_table(page, c, velocities != &c->allowed);
    json_t *rows = json_array();
    json_object_set_new(object, "velocities", rows);
    if (velocities->drift)
        json_object_set_new(object, "drift", add_row(&t, "X0", velocities->drift));
    for (int k = 0; k < velocities->count; k++)
        json_array_append_new(rows,
                              add_row(&t, skid_arena_printf(arena_of(c), "X%d", k + 1),
                                      velocities->fields + k * c->configuration->coordinate_count));
    close_table(&t);
}

static void render_allowed(skid_page *page, const skid_classification *c)
{
    skid_page_heading(page, "Allowed velocities");
    if (c->with_time)
        skid_page_paragraph(page,
                            "The constraints are driven, so time counts as one more coordinate. It "
                            "passes along X0, and the allowed velocities are X0%s.",
                            c->allowed.count ? " plus any combination of the other rows"
                                             : " alone");
    else
        skid_page_paragraph(page, "%s",
                            c->allowed.count ? "They are the combinations of these rows."
                                             : "There are none: nothing can move.");
    render_velocities(skid_page_json(page), page, c, &c->allowed);
}

static void render_witness(skid_page *page, const skid_classification *c)
{
    const char *first = field_name(c, c->witness.first), *second = field_name(c, c->witness.second);
    skid_page_paragraph(page,
                        "Move a little along %s, then along %s, then back along each in the same "
                        "order. Every step is allowed, yet the path does not close: the gap points "
                        "along the Lie bracket of the two.",
                        first, second);
    table t = open_table(page, c, false);
    json_t *bracket =
        add_row(&t, skid_arena_printf(arena_of(c), "[%s, %s]", first, second), c->witness.bracket);
    json_object_set_new(skid_page_json(page), "bracket", bracket);
    close_table(&t);
    skid_page_paragraph(page,
                        "That direction is forbidden by %s, where it gives %s instead of 0. So "
                        "allowed steps add up to a forbidden one, which could not happen if the "
                        "constraints only restated relations among the positions (Frobenius' "
                        "theorem).",
                        c->configuration->forms[c->witness.form].what,
                        skid_page_inline(page, *shortened(page, c, &c->witness.miss, 1)));
    skid_page_paragraph(page,
                        "The growth vector %s counts the directions that the allowed velocities "
                        "span by themselves, with their brackets, with brackets of those, and so "
                        "on. %s",
                        growth_text(c, c->growth),
                        c->hidden_count < 0 ? "The later brackets are too large to form."
                        : c->hidden_count > 0
                            ? "It stops short, so some positions cannot be reached."
                        : c->given_count > 0
                            ? "Every nearby position that obeys the given relations can be reached."
                            : "Every nearby position can be reached by manoeuvring.");
}

static void render_reason(skid_page *page, const skid_classification *c)
{
    skid_page_heading(page, "Why");
    if (c->kind == SKID_NONHOLONOMIC)
        render_witness(page, c);
    else if (c->kind == SKID_UNCONSTRAINED)
        skid_page_paragraph(page,
                            "Nothing restricts the rates of these coordinates. Rods that close "
                            "no loop are built into the choice of coordinates.");
    else if (c->hidden_count == 0)
        skid_page_paragraph(page, "The constraints say no more than the %s that the model states.",
                            counted(c, c->given_count, "position relation"));
    else
        skid_page_paragraph(
            page,
            "%s, so no manoeuvre gains a forbidden direction. By Frobenius' theorem the "
            "constraints then integrate to relations among the positions, and remove as many "
            "coordinates as speeds.",
            c->allowed.count + c->with_time < 2
                ? "There are not two allowed directions whose order could matter"
                : "The Lie bracket of any two allowed velocities is allowed too");
}

static void render_hidden(skid_page *page, const skid_classification *c)
{
    json_t *root = skid_page_json(page);
    json_object_set_new(root, "integrals", formulas_json(page, c->integrals, c->integral_count));
    json_object_set_new(root, "hidden_relations",
                        c->hidden_count < 0 ? json_null() : json_integer(c->hidden_count));
    if (c->hidden_count <= 0)
        return;
    skid_page_heading(page, "Hidden relations");
    skid_page_paragraph(page, "The velocity constraints hide %s among the positions.",
                        counted(c, c->hidden_count, "relation"));
    for (int k = 0; k < c->integral_count; k++)
        skid_page_paragraph(page, "%s is constant.", skid_page_inline(page, c->integrals[k]));
    if (c->integral_count < c->hidden_count)
        skid_page_paragraph(page, "No formula was found for %s. Test a guess with --relation.",
                            counted(c, c->hidden_count - c->integral_count, "relation"));
}

static bool same_growth(skid_growth a, skid_growth b)
{
    bool same = a.count == b.count && a.complete == b.complete;
    for (int k = 0; same && k < a.count; k++)
        same = a.ranks[k] == b.ranks[k];
    return same;
}

static void render_start(skid_page *page, const skid_classification *c)
{
    json_t *start = json_pack("{si}", "speeds", c->allowed_at_start.count);
    json_object_set_new(skid_page_json(page), "start", start);
    set_growth(start, c->growth_at_start);
    skid_page_heading(page, "At the start");
    if (c->allowed_at_start.count != c->allowed.count)
        skid_page_paragraph(page,
                            "This position is singular: the constraints lose rank, and allow %s.",
                            counted(c, c->allowed_at_start.count, "independent speed"));
    else if (c->growth.complete && !same_growth(c->growth, c->growth_at_start))
        skid_page_paragraph(page, "The growth vector here is %s%s.",
                            growth_text(c, c->growth_at_start),
                            c->growth_at_start.complete ? ", which differs from the general one"
                                                        : " (the later brackets are too large)");
    skid_page_paragraph(page, "The allowed velocities here%s",
                        c->allowed_at_start.count + c->with_time > 0 ? ":" : " are none.");
    render_velocities(start, page, c, &c->allowed_at_start);
}

void skid_render_classification(skid_page *page, const skid_classification *classification)
{
    render_verdict(page, classification);
    render_constraints(page, classification);
    render_allowed(page, classification);
    render_reason(page, classification);
    render_hidden(page, classification);
    if (classification->has_start)
        render_start(page, classification);
}

void skid_render_relations(skid_page *page, const skid_relation_test tests[], int count)
{
    json_t *list = json_array();
    json_object_set_new(skid_page_json(page), "relations", list);
    skid_page_heading(page, "Differentiation test");
    for (int k = 0; k < count; k++) {
        const bool is_rate = tests[k].rate == SKID_NONE;
        skid_expr formulas[] = {tests[k].relation, is_rate ? tests[k].relation : tests[k].rate,
                                tests[k].left_over};
        skid_page_shorten(page, formulas, SKID_COUNT(formulas));
        const bool follows = tests[k].left_over == SKID_ZERO;
        const char *relation = skid_page_inline(page, formulas[0]);
        skid_page_paragraph(
            page, "%s = %s %s from the constraints%s. On allowed motions%s:", relation,
            is_rate ? "0" : "constant", follows ? "follows" : "does not follow",
            tests[k].exact ? "" : " (checked numerically)", is_rate ? "" : " its rate is");
        skid_page_relation(page, formulas[1], "=", formulas[2], follows ? NULL : "left over");
        json_array_append_new(
            list, json_pack("{sosbso}", "relation", skid_page_formula(page, formulas[0]), "follows",
                            follows, "left_over", skid_page_formula(page, formulas[2])));
    }
}
