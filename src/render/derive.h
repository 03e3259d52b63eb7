/* derive.h - a model's equations and what follows from them, as part of a page. */
#ifndef SKID_RENDER_DERIVE_H
#define SKID_RENDER_DERIVE_H

#include "render/page.h"
#include "study/derive.h"

/* Fills the page's JSON object for programs, or else its blocks. */
void skid_render_derivation(skid_page *page, const skid_derivation *derivation, bool for_programs);

/* Adds a section, and the key "vector". */
void skid_render_vector_form(skid_page *page, const skid_vector_form *form);

#endif
