#include "study/shadow.h"

#include <math.h>

#include "algebra/number.h"
#include "study/expand.h"
#include "study/run.h"

enum { MAX_DIMENSION_WITH_FORMULAS = 8 };

static void read_closed_forms(skid_shadow *shadow, skid_study *study)
{
    const skid_expansion *expansion;
    if (shadow->system->reduced > MAX_DIMENSION_WITH_FORMULAS ||
        skid_study_expansion(&expansion, study, SKID_METHOD_MATCHED, 1, false) != SKID_OK)
        return;
    skid_shadow_read(shadow, expansion);
    skid_shadow_settle(shadow, expansion->split);
    if (skid_part_is_closed(expansion->outer) &&
        shadow->system->reduced < shadow->system->dimension &&
        skid_study_expansion(&expansion, study, SKID_METHOD_MATCHED, 1, true) == SKID_OK)
        skid_shadow_read(shadow, expansion);
}

static skid_status decide(skid_shadow *shadow, skid_study *study, const skid_model *model,
                          const skid_split *split)
{
    *shadow = (skid_shadow){.system = model->system, .drift_value = NAN, .separation = NAN};
    const skid_regime values = skid_regime_new(model->system->graph, model->system);
    shadow->small = skid_value_double(values.graph, skid_regime_value(&values, split->small));
    read_closed_forms(shadow, study);
    if (shadow->drift_kind && skid_finding_drifts(shadow->findings[SKID_POSITIONS]))
        return SKID_OK;
    const skid_run run = skid_run_of_model(model, false);
    SKID_TRY(skid_shadow_measure(shadow, model, split, &run.options, skid_study_diag(study)));
    if (!skid_finding_shadows(shadow->findings[SKID_VELOCITIES]))
        shadow->shift_count = 0;
    return SKID_OK;
}

skid_status skid_study_shadow(const skid_shadow **shadow, skid_study *study, bool nearest)
{
    const char *key = nearest ? "shadow nearest" : "shadow";
    *shadow = *skid_study_slot(study, key);
    if (*shadow)
        return SKID_OK;
    const skid_model *model, *numbers;
    const skid_split *split;
    SKID_TRY(skid_study_model(&model, study, SKID_VIEW_FORMULAS));
    SKID_TRY(skid_study_split(&split, study, true));
    SKID_TRY(skid_study_model(&numbers, study, SKID_VIEW_NUMBERS));

    skid_shadow *found = SKID_NEW(skid_graph_arena(skid_study_graph(study)), skid_shadow, 1);
    SKID_TRY(decide(found, study, model, split));
    if (nearest && (skid_finding_shadows(found->findings[SKID_VELOCITIES]) ||
                    found->drift_kind == SKID_DRIFT_EXPONENTIAL))
        skid_shadow_nearest(found, split);

    *skid_study_slot(study, key) = found;
    *shadow = found;
    return SKID_OK;
}
