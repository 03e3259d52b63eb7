#include "study/study.h"

#include <math.h>
#include <string.h>

#include "algebra/calculus.h"
#include "algebra/elimination.h"
#include "algebra/number.h"
#include "mechanics/expression.h"
#include "mechanics/reduce.h"
#include "study/names.h"
#include "study/parameters.h"
#include "syntax/parse.h"

enum { VIEW_COUNT = SKID_VIEW_NUMBERS + 1 };

typedef struct {
    const char *key;
    void *value;
} slot;

/* What has been computed since the last change. */
typedef struct {
    skid_expr *values; /* of the parameters */
    skid_mechanism *mechanism;
    skid_reduced reduced;
    const skid_model *views[VIEW_COUNT];
    const skid_configuration *configuration;
    slot **slots;
    int slot_count;
} results;

/* Lists are never changed in place, so a fork may share them. */
struct skid_study {
    skid_graph *graph;
    skid_arena *arena;
    skid_diag *diag;
    bool is_fork;
    const char *name;
    const skid_tree *tree;
    skid_mechanism *names; /* as read, to give names their meaning */
    unsigned modes;
    skid_assignment *assignments;
    skid_setting *settings;
    int assignment_count, setting_count;
    results results;
};

skid_study *skid_study_new(skid_diag *diag)
{
    skid_graph *graph = skid_graph_new();
    skid_arena *arena = skid_graph_arena(graph);
    skid_study *study = SKID_NEW(arena, skid_study, 1);
    *study = (skid_study){.graph = graph, .arena = arena, .diag = diag, .name = "model"};
    skid_mechanism_describe(&study->names, graph, NULL, diag);
    return study;
}

void skid_study_free(skid_study *study)
{
    if (study && !study->is_fork)
        skid_graph_free(study->graph);
}

skid_graph *skid_study_graph(const skid_study *study)
{
    return study->graph;
}

skid_diag *skid_study_diag(const skid_study *study)
{
    return study->diag;
}

const skid_source *skid_study_source(const skid_study *study)
{
    return study->tree ? study->tree->source : NULL;
}

const char *skid_study_name(const skid_study *study)
{
    return study->name;
}

static const char *name_in(skid_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t length = strlen(name);
    if (length > strlen(".skid") && strcmp(name + length - strlen(".skid"), ".skid") == 0)
        length -= strlen(".skid");
    return skid_arena_printf(arena, "%.*s", (int)length, name);
}

skid_status skid_study_load(skid_study *study, const char *path, const char *bytes, size_t length)
{
    if (study->tree)
        return skid_diag_usage(study->diag, "a model is already loaded");
    const skid_source *source;
    skid_tree *tree = SKID_NEW(study->arena, skid_tree, 1);
    skid_mechanism *names;
    SKID_TRY(skid_source_decode(&source, study->arena, path, bytes, length, study->diag));
    SKID_TRY(skid_parse_model(tree, study->arena, source, study->diag));
    SKID_TRY(skid_mechanism_describe(&names, study->graph, tree, study->diag));
    study->name = name_in(study->arena, path);
    study->tree = tree;
    study->names = names;
    return SKID_OK;
}

static skid_status decode(const skid_source **source, const skid_study *study, const char *what,
                          const char *text)
{
    return skid_source_decode(source, study->arena, what, text, strlen(text), study->diag);
}

/* The parameter, or the small one, that a name stands for; otherwise SKID_NONE. */
static skid_expr find_parameter(const skid_study *study, const char *name)
{
    const skid_mechanism *m = study->names;
    const skid_entry *entry = skid_expression_find(m, name);
    if (entry)
        return entry->kind == SKID_ENTRY_PARAMETER || entry->symbol == m->small ? entry->symbol
                                                                                : SKID_NONE;
    for (int k = 0; k < m->parameter_count; k++)
        if (strcmp(name, skid_symbol_of(m->graph, m->parameters[k].symbol)->spelling) == 0)
            return m->parameters[k].symbol;
    return SKID_NONE;
}

static skid_status set_start(skid_study *study, skid_setting setting)
{
    const skid_expr symbol = skid_reduce_find_variable(study->names, setting.name);
    if (symbol == SKID_NONE && !skid_reduce_may_name(setting.name))
        return skid_reduce_unknown_setting(study->names, setting.name, setting.span);
    const skid_setting *old = study->settings;
    const int count = study->setting_count;
    study->settings = SKID_NEW(study->arena, skid_setting, count + 1);
    study->setting_count = 0;
    for (int k = 0; k < count; k++)
        if (symbol == SKID_NONE ? strcmp(old[k].name, setting.name) != 0
                                : skid_reduce_find_variable(study->names, old[k].name) != symbol)
            study->settings[study->setting_count++] = old[k];
    study->settings[study->setting_count++] = setting;
    return SKID_OK;
}

static skid_status set_one(skid_study *study, const skid_statement *s)
{
    const bool is_rate = s->left->kind == SKID_NODE_RATE;
    const skid_node *left = is_rate ? s->left->operands[0] : s->left;
    if (left->kind != SKID_NODE_NAME)
        return skid_diag_error(study->diag, s->left->span,
                               "this must be the name of a parameter or a variable");
    const char *name = skid_arena_printf(study->arena, "%s%s", left->name, is_rate ? "'" : "");
    skid_expr value;
    skid_entry *entry;
    SKID_TRY(skid_expression_real(&value, study->names, s->right, 0, "a setting"));
    if (!study->tree)
        SKID_TRY(skid_expression_name(&entry, study->names, (skid_name){name, left->span}));
    const skid_expr parameter = find_parameter(study, name);
    if (parameter == SKID_NONE)
        return set_start(study, (skid_setting){name, s->span, value, SKID_NONE});
    if (value != parameter)
        skid_parameters_assign(&study->assignments, &study->assignment_count, study->arena,
                               (skid_assignment){parameter, value, s->span});
    return SKID_OK;
}

skid_status skid_study_set(skid_study *study, const char *assignments)
{
    const skid_source *source;
    skid_tree tree;
    SKID_TRY(decode(&source, study, "--set", assignments));
    SKID_TRY(skid_parse_equations(&tree, study->arena, source, study->diag));
    skid_study changed = *study;
    for (int k = 0; k < tree.count; k++)
        SKID_TRY(set_one(&changed, &tree.statements[k]));
    *study = changed;
    study->results = (results){0};
    return SKID_OK;
}

void skid_study_enable(skid_study *study, unsigned modes)
{
    study->modes |= modes;
    study->results = (results){0};
}

unsigned skid_study_modes(const skid_study *study)
{
    return study->modes;
}

const skid_mechanism *skid_study_mechanism(const skid_study *study)
{
    return study->names;
}

skid_study *skid_study_fork(skid_study *study)
{
    skid_study *fork = SKID_COPY(study->arena, study, 1);
    fork->is_fork = true;
    fork->results = (results){0};
    return fork;
}

/* Without a model, parameters appear as expressions name them, so nothing is kept. */
static skid_status find_values(skid_study *study)
{
    if (study->results.values && study->tree)
        return SKID_OK;
    const skid_mechanism *m = study->names;
    skid_expr *values = SKID_NEW(study->arena, skid_expr, m->parameter_count);
    SKID_TRY(
        skid_parameters_resolve(values, m, study->assignments, study->assignment_count, false));
    SKID_TRY(skid_parameters_check(m, values, study->assignments, study->assignment_count));
    study->results.values = values;
    return SKID_OK;
}

/* A mechanism of its own for a reduction to use up, and what is asked of that. */
static skid_status prepare(skid_mechanism **m, const skid_request **request, skid_study *study)
{
    if (!study->tree)
        return skid_diag_usage(study->diag, "no model is loaded");
    SKID_TRY(find_values(study));
    const skid_request asked = {study->modes & SKID_MODE_IDEAL,
                                study->modes & SKID_MODE_KICK,
                                study->modes & SKID_MODE_VAKONOMIC,
                                study->results.values,
                                study->settings,
                                study->setting_count};
    *request = SKID_COPY(study->arena, &asked, 1);
    *m = skid_mechanism_copy(study->names);
    return SKID_OK;
}

static skid_status reduce(skid_study *study)
{
    if (study->results.mechanism)
        return SKID_OK;
    skid_mechanism *m;
    const skid_request *request;
    SKID_TRY(prepare(&m, &request, study));
    SKID_TRY(skid_reduce(&study->results.reduced, m, request));
    study->results.mechanism = m;
    return SKID_OK;
}

typedef struct {
    int count;
    skid_expr *from, *to;
} replacements;

static void replace(replacements *list, skid_arena *arena, skid_expr from, skid_expr to)
{
    int count = list->count;
    SKID_APPEND(arena, list->from, count, from);
    SKID_APPEND(arena, list->to, list->count, to);
}

/* The parameters that were set, but for those that are spared. */
static replacements set_parameters(const skid_study *study, skid_expr spared)
{
    const skid_mechanism *m = study->names;
    replacements list = {0};
    for (int k = 0; k < study->assignment_count; k++) {
        const skid_expr symbol = study->assignments[k].symbol;
        const int index = skid_mechanism_index(m, symbol, SKID_ENTRY_PARAMETER);
        if (index >= 0 && symbol != spared && study->results.values[index] != SKID_NONE)
            replace(&list, study->arena, symbol, study->results.values[index]);
    }
    return list;
}

static replacements replacements_for(const skid_study *study, skid_view view)
{
    const skid_mechanism *m = study->names;
    replacements list = {0};
    for (int k = 0; view == SKID_VIEW_NUMBERS && k < m->parameter_count; k++)
        if (study->results.values[k] != SKID_NONE)
            replace(&list, study->arena, m->parameters[k].symbol, study->results.values[k]);
    if (view != SKID_VIEW_FORMULAS)
        return list;
    list = set_parameters(study, m->replaced);
    if (m->replaced != m->small)
        replace(&list, study->arena, m->replaced,
                skid_substitute(study->graph, m->replacement, list.from, list.to, list.count));
    return list;
}

static void add_parameter(skid_model *model, skid_arena *arena, skid_expr symbol, skid_expr value)
{
    skid_system *system = model->system;
    const int count = system->parameter_count++;
    skid_expr **const lists[] = {&system->parameters, &system->values, &model->defaults};
    for (int k = 0; k < SKID_COUNT(lists); k++) {
        skid_expr *longer = SKID_NEW(arena, skid_expr, count + 1);
        for (int j = 0; j < count; j++)
            longer[j] = (*lists[k])[j];
        longer[count] = k == 0 ? symbol : value;
        *lists[k] = longer;
    }
    bool *is_input = SKID_NEW(arena, bool, count + 1);
    for (int j = 0; j < count; j++)
        is_input[j] = model->is_input[j];
    model->is_input = is_input;
}

static skid_status view_formulas(const skid_model **view, const skid_study *study)
{
    const skid_mechanism *m = study->names;
    const replacements list = replacements_for(study, SKID_VIEW_FORMULAS);
    skid_model *model =
        skid_model_substitute(study->results.reduced.model, list.from, list.to, list.count);
    *view = model;
    if (m->small == m->replaced)
        return SKID_OK;
    const skid_expr value = skid_parameters_apply(m, study->results.values, m->small_definition);
    if (value == SKID_UNDEFINED ||
        (value != SKID_NONE && !(skid_value_double(study->graph, value) > 0)))
        return skid_diag_error(
            study->diag, skid_mechanism_entry(m, m->small)->span,
            "the small parameter must be positive and finite, and at these values is not");
    add_parameter(model, study->arena, m->small, value);
    skid_system *system = model->system;
    system->small = m->small;
    for (int k = 0;
         study->results.mechanism->general && system->invariant_count == 0 && k < system->reduced;
         k++)
        system->rates[k] = skid_tidy(study->graph, system->rates[k]);
    return SKID_OK;
}

/* With the values of all parameters but the kept, and of the start's unknowns if none is kept. */
static skid_status bind(skid_model **result, const skid_study *study, const skid_model *model,
                        const skid_expr values[], int kept_count)
{
    const skid_system *system = model->system;
    replacements list = {0};
    for (int k = 0; k < system->parameter_count; k++)
        if (values[k] != SKID_NONE && values[k] != system->parameters[k])
            replace(&list, study->arena, system->parameters[k], values[k]);
    *result = skid_model_substitute(model, list.from, list.to, list.count);
    if (kept_count > 0)
        return SKID_OK;
    (*result)->requirement_count = 0;
    return skid_system_bind(&(*result)->system, (*result)->system, NULL, 0, study->diag);
}

static skid_status make_view(const skid_model **view, const skid_study *study, skid_view kind)
{
    const skid_reduced *reduced = &study->results.reduced;
    skid_model *bound;
    if (kind == SKID_VIEW_DECLARED) {
        *view = reduced->guarded;
    } else if (kind == SKID_VIEW_FORMULAS) {
        SKID_TRY(view_formulas(view, study));
    } else {
        SKID_TRY(bind(&bound, study, reduced->model, study->results.values, 0));
        *view = bound;
    }
    const skid_system *system = (*view)->system;
    for (int k = 0; k < system->dimension; k++)
        if (system->rates[k] == SKID_UNDEFINED)
            return skid_diag_cannot(
                study->diag,
                "at these values of the parameters the equation for '%s' divides by zero",
                skid_symbol_of(study->graph, system->variables[k])->name);
    return SKID_OK;
}

static skid_status check_start(const skid_study *study)
{
    const skid_reduced *reduced = &study->results.reduced;
    if (reduced->start_status != SKID_OK) {
        study->diag->message = reduced->start_error.message;
        study->diag->help = reduced->start_error.help;
        study->diag->place = reduced->start_error.place;
        study->diag->excerpt = reduced->start_error.excerpt;
    }
    return reduced->start_status;
}

skid_status skid_study_equations(const skid_model **model, skid_study *study, skid_view view)
{
    SKID_TRY(reduce(study));
    if (!(study->modes & SKID_MODE_IDEAL) && study->assignment_count == 0 &&
        study->results.reduced.start_status == SKID_BAD_INPUT)
        SKID_TRY(check_start(study));
    if (!study->results.views[view]) {
        SKID_TRY(make_view(model, study, view));
        study->results.views[view] = *model;
    }
    *model = study->results.views[view];
    return SKID_OK;
}

skid_status skid_study_model(const skid_model **model, skid_study *study, skid_view view)
{
    SKID_TRY(reduce(study));
    SKID_TRY(check_start(study));
    return skid_study_equations(model, study, view);
}

skid_status skid_study_vary(skid_expr values[], skid_study *study, const skid_expr varied[],
                            int count, bool symbolic)
{
    skid_assignment *list = study->assignments;
    int length = study->assignment_count;
    for (int k = 0; k < count; k++)
        skid_parameters_assign(&list, &length, study->arena,
                               (skid_assignment){.symbol = varied[k], .value = varied[k]});
    return skid_parameters_resolve(values, study->names, list, length, symbolic);
}

/* A variable's start becomes a symbol, for which its present value stands in. */
static skid_status vary_start(skid_expr *symbol, skid_study *family, skid_study *study,
                              const char *name)
{
    SKID_TRY(reduce(study));
    const skid_expr variable = skid_reduce_find_variable(study->results.mechanism, name);
    if (variable == SKID_NONE)
        return skid_reduce_unknown_setting(study->results.mechanism, name, (skid_span){0});
    const skid_model *model;
    skid_expr number = SKID_ZERO;
    if (skid_study_model(&model, study, SKID_VIEW_NUMBERS) == SKID_OK) {
        const skid_system *system = model->system;
        number = skid_rewrite_one(study->results.reduced.to_variables, variable);
        number = skid_substitute(study->graph,
                                 skid_parameters_apply(study->names, study->results.values, number),
                                 system->variables, system->starts, system->dimension);
        number = skid_replace(study->graph, number, SKID_TIME, SKID_ZERO);
    }
    *symbol = skid_symbol_start(study->graph, variable);
    return set_start(family,
                     (skid_setting){name, {0}, *symbol, number == SKID_NONE ? SKID_ZERO : number});
}

static skid_status vary_names(skid_expr symbols[], skid_study *family, skid_study *study,
                              const char *const names[], int count)
{
    for (int k = 0; k < count; k++) {
        symbols[k] = find_parameter(study, names[k]);
        if (symbols[k] == SKID_NONE)
            SKID_TRY(vary_start(&symbols[k], family, study, names[k]));
        for (int j = 0; j < k; j++)
            if (symbols[j] == symbols[k])
                return skid_diag_usage(study->diag, "'%s' is varied twice", names[k]);
    }
    return SKID_OK;
}

skid_status skid_study_family(const skid_model **model, skid_study *study,
                              const char *const names[], int count)
{
    skid_study *family = skid_study_fork(study);
    skid_expr *symbols = SKID_NEW(study->arena, skid_expr, count);
    skid_expr *values = SKID_NEW(study->arena, skid_expr, study->names->parameter_count);
    const skid_model *declared;
    skid_model *bound;
    SKID_TRY(vary_names(symbols, family, study, names, count));
    SKID_TRY(skid_study_vary(values, family, symbols, count, false));
    SKID_TRY(skid_study_model(&declared, family, SKID_VIEW_DECLARED));
    SKID_TRY(bind(&bound, family, declared, values, count));

    skid_system *check;
    if (count > 0)
        SKID_TRY(skid_system_bind(&check, bound->system, symbols, count, study->diag));
    bound->system->parameter_count = 0;
    for (int k = 0; k < count; k++)
        add_parameter(bound, study->arena, symbols[k], SKID_NONE);
    *model = bound;
    return SKID_OK;
}

skid_status skid_study_configuration(const skid_configuration **configuration, skid_study *study)
{
    if (!study->results.configuration) {
        skid_mechanism *m;
        const skid_request *request;
        SKID_TRY(prepare(&m, &request, study));
        skid_configuration *c = skid_reduce_configuration(m, request);
        const replacements list = set_parameters(study, SKID_NONE);
        for (skid_form *form = c->forms; form != SKID_END(c->forms, c->form_count); form++) {
            form->velocity =
                skid_substitute(c->graph, form->velocity, list.from, list.to, list.count);
            form->position =
                skid_substitute(c->graph, form->position, list.from, list.to, list.count);
        }
        study->results.configuration = c;
    }
    *configuration = study->results.configuration;
    return SKID_OK;
}

skid_status skid_study_rates(skid_rewrite **rates, skid_study *study)
{
    SKID_TRY(find_values(study));
    *rates = skid_mechanism_rates(study->names);
    const replacements list = set_parameters(study, SKID_NONE);
    for (int k = 0; k < list.count; k++)
        skid_rewrite_set(*rates, list.from[k], list.to[k]);
    return SKID_OK;
}

skid_status skid_study_lower(skid_complex *result, skid_study *study, const skid_node *node)
{
    skid_rewrite *rates;
    SKID_TRY(skid_study_rates(&rates, study));
    SKID_TRY(skid_expression_complex(result, study->names, node, SKID_HOLDS_STATE, "a relation"));
    *result =
        (skid_complex){skid_rewrite_one(rates, result->re), skid_rewrite_one(rates, result->im)};
    return SKID_OK;
}

static skid_status parse(const skid_node **node, const skid_study *study, const char *what,
                         const char *text)
{
    const skid_source *source;
    SKID_TRY(decode(&source, study, what, text));
    return skid_parse_expression(node, study->arena, source, study->diag);
}

skid_status skid_study_expression(skid_expr *result, skid_study *study, skid_view view,
                                  const char *what, const char *text)
{
    const skid_node *node;
    SKID_TRY(parse(&node, study, what, text));
    if (study->tree)
        SKID_TRY(reduce(study));
    skid_mechanism *m = study->tree ? study->results.mechanism : study->names;
    SKID_TRY(skid_expression_real(result, m, node, SKID_HOLDS_STATE, "this"));
    SKID_TRY(find_values(study));
    if (study->tree)
        *result = skid_rewrite_one(study->results.reduced.to_variables, *result);
    const replacements list = replacements_for(study, view);
    *result = skid_substitute(study->graph, *result, list.from, list.to, list.count);
    if (*result == SKID_UNDEFINED)
        return skid_diag_error(study->diag, node->span, "this divides by zero");
    return SKID_OK;
}

skid_status skid_study_number(skid_expr *result, skid_study *study, const char *what,
                              const char *text)
{
    const skid_node *node;
    skid_expr e;
    SKID_TRY(parse(&node, study, what, text));
    SKID_TRY(skid_expression_real(&e, study->names, node, 0, "a number"));
    SKID_TRY(find_values(study));
    *result = skid_parameters_apply(study->names, study->results.values, e);
    if (*result == SKID_NONE) {
        skid_diag_record(study->diag, node->span, "this holds a parameter that has no value");
        skid_diag_help(study->diag, "give it one with --set");
        return SKID_BAD_INPUT;
    }
    if (!isfinite(skid_value_double(study->graph, *result)))
        return skid_diag_error(study->diag, node->span, "this is not a finite number");
    return SKID_OK;
}

void **skid_study_slot(skid_study *study, const char *key)
{
    results *r = &study->results;
    for (int k = 0; k < r->slot_count; k++)
        if (strcmp(r->slots[k]->key, key) == 0)
            return &r->slots[k]->value;
    slot *fresh = SKID_NEW(study->arena, slot, 1);
    fresh->key = skid_arena_printf(study->arena, "%s", key);
    SKID_APPEND(study->arena, r->slots, r->slot_count, fresh);
    return &fresh->value;
}
