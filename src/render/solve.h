/* solve.h - a closed form, as a page or as a table. */
#ifndef SKID_RENDER_SOLVE_H
#define SKID_RENDER_SOLVE_H

#include "algebra/times.h"
#include "exact/solution.h"
#include "render/page.h"

/* The route, the formulas, their conditions and their limits. */
void skid_render_solution(skid_page *page, const skid_solution *solution);

/* t and every variable, to that many correct digits. */
skid_status skid_render_solution_table(FILE *stream, const skid_solution *solution,
                                       const skid_times *times, int digits, skid_diag *diag);

#endif
